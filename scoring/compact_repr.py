"""A compact repr for the dataclasses that Workspace methods return."""

from dataclasses import fields, is_dataclass
from typing import Any

MAX_VALUE_LENGTH = 100


def add_compact_repr[Result](result_type: type[Result]) -> type[Result]:
    """Give the dataclass `result_type` a repr with one field per line, in which long values are abbreviated.

    >>> from dataclasses import make_dataclass
    >>> add_compact_repr(make_dataclass("Scored", ["donors", "cut", "ids"]))(900, 2 / 3, list(range(900)))
    Scored(
        donors=900,
        cut=0.6667,
        ids=<list of 900>,
    )
    """
    result_type.__repr__ = _format_fields  # type: ignore[method-assign]
    return result_type


def _format_fields(result: Any) -> str:
    lines = [
        f"    {field.name}={_abbreviate_value(getattr(result, field.name))}," for field in fields(result) if field.repr
    ]
    return "\n".join([f"{type(result).__name__}(", *lines, ")"])


def _abbreviate_value(value: object) -> str:
    text = repr(round(value, 4) if isinstance(value, float) else value)
    if len(text) <= MAX_VALUE_LENGTH and "\n" not in text:
        return text
    if is_dataclass(value):
        first_field = fields(value)[0].name
        return f"{type(value).__name__}({first_field}={_abbreviate_value(getattr(value, first_field))}, ...)"
    return (
        f"<{type(value).__name__} of {len(value)}>"
        if isinstance(value, list | dict)
        else f"{text[:MAX_VALUE_LENGTH]}..."
    )
