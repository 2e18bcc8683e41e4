"""Made-up names, addresses and notes, with the skewed frequencies that real ones have.

Frequencies follow a Zipf-Mandelbrot law: rank k has a weight of 1 / (k + offset). The offsets give the most common
given name about 2% of donors, and the most common surname and street name about 1% each.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from nicknames import name_triplets

GIVEN_NAME_OFFSET, SURNAME_OFFSET, STREET_OFFSET, POSTAL_CODE_OFFSET = 10, 12, 12, 50
STREET_COUNT, POSTAL_CODE_COUNT, POSTAL_CODES_PER_CITY = 40_000, 30_000, 3
PARTNER_FRACTION = 0.2
"""The fraction of donors who live with the donor in the row before."""
NOTE_FRACTION = 0.2
"""The fraction of donors with a note. Half of the notes have several lines."""

_SYLLABLES = [
    "Ab Al An Ar Bal Bar Ben Bra Cal Car Col Dal Dar Dun El Fal Fen Gal Gar Hal Har Hol Jen Kel Kin Lan Lin Mal Mar "
    "Mor Nor Os Pal Pen Ral Ros Sal Tal Tor Val Wal War Wil Yar Zel",
    "a ba be bi bo ca co da de di do e fa fe ga ge go ha he i ka ke ki ko la le li lo ma me mi mo na ne ni no o pa pe "
    "ra re ri ro sa se si so ta te ti to u va ve vi",
    "bank berg brook by combe croft dale den dez er ett ez field ford gan gate ham hurst kin land ley lin low man mer "
    "mond more nell ner ney quist rell rez rick ridge ris sen shaw ski son stein ster thorpe ton vich ward way well "
    "wick win wood worth",
]
_STREET_TYPES = ["Street", "Road", "Avenue", "Drive", "Lane", "Court", "Place", "Boulevard"]
_NOTE_SENTENCES = [
    "Met at the spring gala, and asked about the new building.",
    'Prefers "Friend" as a greeting.',
    "Gave in memory of a neighbor.",
    "Called to say thank you; left a message.",
    "Interested in scholarships, the library, and volunteering.",
    "Employer may match gifts – check in the fall.",
    "Receipt sent again.",
    "Introduced by a board member at the café.",
]


def generate_contacts(row_count: int, random: np.random.Generator) -> pd.DataFrame:
    """Return full_name, address, city and postal_code. Partners share an address; half spell it differently."""

    def draw_mask(fraction: float) -> np.ndarray:
        return random.random(row_count) < fraction

    def draw_ranks(rank_count: int, offset: int) -> np.ndarray:
        weights = 1 / (np.arange(1, rank_count + 1) + offset)
        return random.choice(rank_count, row_count, p=weights / weights.sum())

    given_names, words, surnames, postal_codes = _build_vocabularies()
    rows, is_partner = np.arange(row_count), draw_mask(PARTNER_FRACTION)
    household_heads = np.maximum.accumulate(np.where(is_partner, 0, rows))

    surname_ranks = draw_ranks(len(surnames), SURNAME_OFFSET)[np.where(draw_mask(0.75), household_heads, rows)]
    full_name = (
        _take_strings(given_names, draw_ranks(len(given_names), GIVEN_NAME_OFFSET))
        + " "
        + _take_strings(surnames, surname_ranks)
    )
    full_name += _take_strings(["", ", Jr."], draw_mask(0.02))

    # House numbers are log-uniform, so low ones are the most common.
    numbers = pd.Series((10 ** random.uniform(0, 4, row_count)).astype(int)).astype("str")
    street_names = _take_strings(words[-STREET_COUNT:], draw_ranks(STREET_COUNT, STREET_OFFSET))
    street_types = _take_strings(_STREET_TYPES, draw_ranks(len(_STREET_TYPES), 1))
    units = _take_strings(["", *(f", Apt {unit}" for unit in range(1, 25))], draw_mask(0.15) * (1 + draw_ranks(24, 2)))
    address = _take_strings(numbers + " " + street_names + " " + street_types + units, household_heads)
    respelled = address[is_partner & draw_mask(0.5)].str.replace(" Street", " St.").str.replace(" Road", " Rd")
    address = address.mask(address.index.isin(respelled.index), respelled.str.upper())

    postal_ranks = draw_ranks(POSTAL_CODE_COUNT, POSTAL_CODE_OFFSET)[household_heads]
    return pd.DataFrame(
        {
            "full_name": full_name,
            "address": address.mask(draw_mask(0.02)),
            "city": _take_strings(words, postal_ranks // POSTAL_CODES_PER_CITY),
            "postal_code": _take_strings(postal_codes, postal_ranks),
        }
    )


def generate_notes(row_count: int, random: np.random.Generator, separator: str) -> pd.Series:
    """Return a note of one to four dated entries, joined by `separator`, or null for each donor."""
    rows = np.flatnonzero(random.random(row_count) < NOTE_FRACTION)
    dates = pd.date_range("2015-01-01", "2025-12-31").strftime("%m/%d/%Y: ")
    entry_counts = random.choice([1, 2, 3, 4], len(rows), p=[0.5, 0.3, 0.15, 0.05])

    def draw_entries() -> pd.Series:
        date, sentence = (
            _take_strings(choices, random.integers(0, len(choices), len(rows))) for choices in (dates, _NOTE_SENTENCES)
        )
        return date + sentence

    notes = draw_entries()
    for entry_index in range(1, 4):
        notes += (separator + draw_entries()).where(entry_counts > entry_index, "")
    return notes.set_axis(rows).reindex(range(row_count))


@cache
def _build_vocabularies() -> tuple[list[str], list[str], list[str], list[str]]:
    """Return given names, invented words, surnames and postal codes, most frequent first. No seed affects them."""
    random = np.random.default_rng(0)
    given_names = sorted({triplet.name1.title() for triplet in name_triplets() if triplet.name1.isalpha()})
    words = random.permutation(sorted(set(map("".join, product(*map(str.split, _SYLLABLES)))))).tolist()
    surnames = words.copy()
    surnames[20::50] = [f"O'{word}" for word in words[20::50]]
    surnames[30::50] = [word.replace("e", "é", 1) for word in words[30::50]]
    surnames[1000::25] = [f"{word}-{other}" for word, other in zip(words[1000::25], words, strict=False)]
    postal_codes = [f"{code:05d}" for code in random.choice(np.arange(1000, 99_000), POSTAL_CODE_COUNT, replace=False)]
    return random.permutation(given_names).tolist(), words, surnames, postal_codes


def _take_strings(values: Sequence[str] | pd.Series | pd.Index, indexes: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(values, dtype="str").take(indexes.astype(np.intp)))
