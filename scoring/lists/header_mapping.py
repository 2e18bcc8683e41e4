"""Maps the headers of a file to columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from scoring.errors import AlmonerError
from scoring.formatting import find_closest_match, format_list, format_suggestion
from scoring.lists.column import Column
from scoring.lists.known_columns import load_known_columns
from scoring.readers.headers import normalize_header, split_header_words
from scoring.settings import Settings
from scoring.settings_errors import suggest_setting_location


def matches_column(header: str, column: Column) -> bool:
    return _compile_header_pattern(column.name, column.names).fullmatch(normalize_header(header)) is not None


@lru_cache(maxsize=4096)
def _compile_header_pattern(column_name: str, names_pattern: str) -> re.Pattern[str]:
    alternatives = filter(None, [names_pattern, re.escape(normalize_header(column_name))])
    return re.compile(f"{load_known_columns().prefixes}(?:{'|'.join(alternatives)})")


def is_protected(header: str) -> bool:
    return re.search(load_known_columns().protected, " ".join(split_header_words(header))) is not None


def is_weight(header: str) -> bool:
    return re.search(load_known_columns().weight, " ".join(split_header_words(header))) is not None


def find_header(name: str, headers: Sequence[str]) -> str:
    """Return the one of `headers` that equals `name`, or else that equals it without letter case and punctuation."""
    matches = [header for header in headers if header == name] or [
        header for header in headers if normalize_header(header) == normalize_header(name)
    ]
    if len(matches) != 1:
        hint = format_suggestion(name, headers) or f" Its columns are {format_list(headers)}."
        # In a file with no header row, the hint quotes a donor's cells.
        raise AlmonerError(f'it has no column "{name}".{hint}', private=[hint.strip()])
    return matches[0]


def ensure_list(headers: str | Sequence[str]) -> list[str]:
    """Return `headers` as a list. A setting may hold one header or several."""
    return [headers] if isinstance(headers, str) else list(headers)


def get_configured_headers(overrides: Mapping[str, str | Sequence[str]]) -> set[str]:
    """Return the normalized headers that `overrides` names for any column."""
    return {normalize_header(header) for headers in overrides.values() for header in ensure_list(headers)} - {""}


def map_headers(
    headers: Sequence[str],
    columns: Sequence[Column],
    overrides: Mapping[str, str | list[str]],
    format_advice: Callable[[str, str], str],
) -> list[tuple[str, Column]]:
    """Return (header, column) pairs in the order of `columns`.

    `overrides` holds the configured headers by column name, and takes precedence. If several headers match a column,
    the error ends with `format_advice(column_name, first_header)`.
    """
    _validate_override_names(overrides, [column.name for column in columns])
    configured_headers = {
        column_name: [find_header(name, headers) for name in ensure_list(names) if name]
        for column_name, names in overrides.items()
    }
    reserved_headers = {header for column_headers in configured_headers.values() for header in column_headers}
    mapping = []
    for column in columns:
        candidates = [header for header in headers if header not in reserved_headers and matches_column(header, column)]
        if column.name in configured_headers:
            # Configuring one more opt-out column must not disable those that were recognized.
            keeps_recognized = column.role == "suppression" and configured_headers[column.name]
            candidates = configured_headers[column.name] + (candidates if keeps_recognized else [])
        if len(candidates) > 1 and column.role != "suppression":
            quoted_headers = format_list(f'"{header}"' for header in candidates)
            advice = format_advice(column.name, candidates[0])
            raise AlmonerError(f"{quoted_headers} could each be the {column.name} column. Which is it? {advice}")
        mapping += [(header, column) for header in candidates]
    return mapping


def _validate_override_names(overrides: Mapping[str, str | list[str]], column_names: list[str]) -> None:
    for name in sorted(overrides.keys() - column_names):
        hint = suggest_setting_location(name, Settings) or format_suggestion(name, column_names)
        if not hint and (column_name := find_closest_match(str(overrides[name]), column_names, cutoff=1)):
            hint = f' The column comes first and your header second, as {column_name} = "{name}".'
        hint = hint or f" Those are {format_list(column_names)}."
        raise AlmonerError(f'"{name}" in almoner.toml is not a column that Almoner reads.{hint}')
