"""Formatting of lists, counts, amounts and suggestions for messages and reports."""

from collections.abc import Iterable
from difflib import get_close_matches


def format_suggestion(text: str, choices: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that suggests the choice closest to `text`, or "" if none is close."""
    closest_match = find_closest_match(text, choices)
    return f' Did you mean "{closest_match}"?' if closest_match else ""


def find_closest_match(text: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice most similar to `text`, ignoring case and punctuation, or None if all are below `cutoff`.

    >>> find_closest_match("REST-DAYS", ["report_days", "rest_days"])
    'rest_days'
    """
    choices_by_key = {"".join(filter(str.isalnum, choice.lower())): choice for choice in choices}
    matches = get_close_matches("".join(filter(str.isalnum, text.lower())), choices_by_key, 1, cutoff)
    return choices_by_key[matches[0]] if matches else None


def format_list(names: Iterable[str]) -> str:
    """Join `names` by commas and a final "and". Return "none" if there are none.

    >>> format_list(["age", "education", "occupation"])
    'age, education and occupation'
    """
    *others, last = list(names) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def format_count_noun(number: float, singular: str, plural: str | None = None) -> str:
    """Return `number` with the noun that agrees with it. `plural` defaults to `singular` plus "s".

    >>> format_count_noun(1, "letter"), format_count_noun(2000, "person", "people")
    ('1 letter', '2,000 people')
    """
    return f"{number:,.0f} {singular if round(number) == 1 else plural or f'{singular}s'}"


def format_money(amount: float, currency: str, digits: int = 2) -> str:
    """Return `amount` with the `currency` symbol, thousands separators and `digits` decimal places.

    >>> format_money(1234.5, "$"), format_money(-12.3, "£", 0), format_money(-0.001, "$")
    ('$1,234.50', '-£12', '$0.00')
    """
    return f"{'-' if round(amount, digits) < 0 else ''}{currency}{abs(amount):,.{digits}f}"


def format_probability(probability: float) -> str:
    """Return `probability` as a percentage that is never rounded to 0% or 100%.

    >>> format_probability(0.9996), format_probability(0.62)
    ('over 99%', '62%')
    """
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"
