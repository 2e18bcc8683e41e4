"""Maps the headers of a gift export to columns."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.lists.column import Column, Kind
from scoring.lists.header_mapping import ensure_list, find_header, get_configured_headers, map_headers, matches_column
from scoring.lists.known_columns import load_known_columns
from scoring.lists.value_parsing import HeaderMapping
from scoring.readers.headers import normalize_header, split_header_words

ConfiguredHeaders = Mapping[str, str | list[str]]

_COLUMN_KINDS: dict[str, Kind] = {"gift_date": "date", "amount": "number", "split_amount": "number"}
_REQUIRED_COLUMNS = ("donor_id", "gift_date", "amount")
_MAX_AMOUNT = 1e9
_MAX_HEADERS_SHOWN = 40
# Flags such as "Honoree deceased" and "Suppress receipt" do not restrict letters to the donor.
_UNRELATED_FLAG_WORDS = re.compile(r"\b(tribute|hono|memor|name|receipt|acknowledg|thank|gift|tax|fee)|^exclu\w*$")


@cache
def load_gift_headers() -> dict[str, list[str]]:
    """Return the header patterns of gifts.toml, by column name."""
    return tomllib.loads(files("scoring.data").joinpath("gifts.toml").read_text(encoding="utf-8"))


def is_gift_header(cell: str, overrides: ConfiguredHeaders) -> bool:
    return normalize_header(cell) in get_configured_headers(overrides) or any(
        _matches_pattern(cell, pattern) for patterns in load_gift_headers().values() for pattern in patterns
    )


def map_gift_headers(
    headers: Sequence[str], overrides: ConfiguredHeaders, list_id_header: str | None, settings_location: str
) -> HeaderMapping:
    """Return the mapping of the gift columns. Errors direct the user to `settings_location`.

    Of several donor ids, such as Salesforce's contact and account, the one that equals `list_id_header` is used.
    """
    unmapped_headers = [name for name in headers if normalize_header(name) not in get_configured_headers(overrides)]
    flag_columns = _get_flag_columns()
    headers_by_column = {name: value for name, value in overrides.items() if name not in flag_columns}
    for name in load_gift_headers():
        if name not in overrides:
            matches_by_pattern = (
                [header for header in unmapped_headers if _matches_pattern(header, pattern)]
                for pattern in _list_header_patterns(name, list_id_header)
            )
            headers_by_column[name] = matches = next(filter(None, matches_by_pattern), [])
            unmapped_headers = [header for header in unmapped_headers if header not in matches]
    columns = [
        Column(
            name=name, role="contact", kind=_COLUMN_KINDS.get(name, "text"), lowest=-_MAX_AMOUNT, highest=_MAX_AMOUNT
        )
        for name in load_gift_headers()
    ]
    mapping = map_headers(
        headers,
        columns,
        headers_by_column,
        lambda name, header: f'Name it {settings_location}, as {name} = "{header}".',
    )
    mapped_names = {column.name for _, column in mapping}
    if missing_names := [name for name in _REQUIRED_COLUMNS if name not in mapped_names]:
        header_list = format_list(headers[:_MAX_HEADERS_SHOWN])
        raise AlmonerError(
            f"Almoner found no column for {format_list(missing_names)}. Its columns are {header_list}. "
            f'Name the right one {settings_location}, as {missing_names[0]} = "HEADER".',
            private=[header_list],  # In a file with no header row, these are a donor's cells.
        )
    return mapping


def map_contact_headers(headers: Sequence[str]) -> HeaderMapping:
    """Return the mapping of names and addresses, which are read only to detect an erased person under another id."""
    columns = [column for column in load_known_columns().donor if column.role == "contact" and column.kind == "text"]
    first_headers = {
        column: header
        for column in columns
        for header in reversed(headers)
        if matches_column(header.removeprefix("Gf_"), column)
    }
    return [(header, column) for column, header in first_headers.items()]


def map_suppression_headers(headers: Sequence[str], overrides: ConfiguredHeaders) -> HeaderMapping:
    """Return the mapping of the flags for a donor's death, opt-out or refusal of profiling."""
    candidates = [name for name in headers if not _UNRELATED_FLAG_WORDS.search(" ".join(split_header_words(name)))]
    mapping = []
    for column in _get_flag_columns().values():
        matches = [find_header(name, headers) for name in ensure_list(overrides.get(column.name, [])) if name]
        if matches or column.name not in overrides:
            matches += [header for header in candidates if matches_column(header.removeprefix("Gf_"), column)]
        mapping += [(header, column) for header in dict.fromkeys(matches)]
    return mapping


def _list_header_patterns(column_name: str, list_id_header: str | None) -> list[str]:
    """Return the patterns for the header of `column_name`, in order of precedence."""
    patterns, name_pattern = load_gift_headers()[column_name], re.escape(normalize_header(column_name))
    if column_name != "donor_id":
        return [*patterns, name_pattern]
    list_id = normalize_header(list_id_header or "id")
    return [name_pattern, *patterns] if list_id == "id" else [re.escape(list_id), name_pattern, *patterns]


def _get_flag_columns() -> dict[str, Column]:
    columns = load_known_columns().donor
    return {column.name: column for column in columns if column.kind == "flag" and column.marks != "bad_address"}


def _matches_pattern(header: str, pattern: str) -> bool:
    return re.fullmatch(pattern, normalize_header(re.sub(r"(?i)^np(sp|e0\d)__|__c$", "", header))) is not None
