"""The Jinja environment and its filters."""

from datetime import date
from importlib.resources import files

import jinja2

from scoring.errors import AlmonerError
from scoring.formatting import format_count_noun, format_list, format_money, format_probability
from scoring.reporting.template_cache import TemplateCache
from scoring.storage import WorkspacePaths


def render_template(paths: WorkspacePaths, template: str, fallback: str | None = None, /, **context: object) -> str:
    """Render `template`, or `fallback` if `template` does not exist. The workspace's templates are searched first."""
    environment = _create_environment(paths, is_html=".txt." not in template)
    try:
        return environment.select_template([template, fallback or template]).render(context)
    except jinja2.TemplateError as error:
        name = template if fallback is None or (paths.templates / template).exists() else fallback
        raise AlmonerError(f"{name} cannot be rendered: {error}. Check the files in {paths.templates}.") from error


def format_count(value: float) -> str:
    return f"{value:,.0f}"


def format_percent(fraction: float, digits: int = 0) -> str:
    return f"{fraction:.{digits}%}"


def format_short_money(amount: float, currency: str) -> str:
    """Format an amount for an axis label.

    >>> [format_short_money(amount, "$") for amount in (250_000, -1500, 1_500_000)]
    ['$250k', '-$1,500', '$1.5m']
    """
    for size, unit in ((10**6, "m"), (10**3, "k")):
        if abs(amount) >= max(size, 10_000):
            return format_money(amount / size, currency, 0 if amount % size == 0 else 1) + unit
    return format_money(amount, currency, 0)


def format_date(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def capitalize_sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _create_environment(paths: WorkspacePaths, *, is_html: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([paths.templates, str(files("scoring.reports"))]),
        autoescape=is_html,
        bytecode_cache=TemplateCache(paths, "html" if is_html else "text"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        {
            "count": format_count,
            "percent": format_percent,
            "chance": format_probability,
            "money": format_money,
            "short_money": format_short_money,
            "day": format_date,
            "plural": format_count_noun,
            "sentence": capitalize_sentence,
            "listed": format_list,
        }
    )
    return environment
