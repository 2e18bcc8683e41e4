"""Finding a table's header and width among the first rows of a file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring.errors import AlmonerError
from scoring.readers import limits
from scoring.readers.header_rules import HeaderPredicate, HeaderRules
from scoring.readers.headers import deduplicate_headers

SAMPLE_ROWS = 200
_MAX_HEADER_SEARCH_ROWS = 50
_UNIT = re.compile(
    r"(?i)[(\[][^\d()\[\]]{1,30}[)\]]|(in )?([$£€%#]|usd|gbp|eur|cad|aud|dollars|pounds|euros|years?|yrs|days|units?"
    r"|(hours|hrs|h)((/| per )(week|wk))?)|text|string|number|integer|date|currency|y(es)?/no?"
    r"|[dmy]{2,4}([-/.][dmy]{2,4}){2}"
)
_VALUE = re.compile(r"[-+($£€]*\d[\d\s.,:/()T-]*|\S+@\S+\.\w+")
"""A number, date, telephone number or email address."""


@dataclass(frozen=True)
class Layout:
    headers: list[str]
    first_row: int
    """The index of the first row below the header."""
    rows_above: int
    """Titles and empty rows above the header, and a row of units below it."""
    known_count: int
    """The number of known headers."""
    regular_fraction: float
    """The fraction of sampled data rows that have one cell for each header."""
    header_row: int | None = None
    """The index of the header, if the file has one."""
    has_data_above: bool = False
    """Whether a row above the header has the form of the rows below it."""
    row_above: Sequence[str] = ()
    """The cells directly above the header, which can be group headers."""
    row_below: Sequence[str] = ()
    """The cells directly below the header."""

    @property
    def score(self) -> tuple[int, float, int]:
        """The sort key by which candidate separators, or sheets, are ranked. Higher is better."""
        return self.known_count, self.regular_fraction if len(self.headers) > 1 else 0, len(self.headers)


def find_layout(rows: Sequence[Sequence[str]], rules: HeaderRules) -> Layout | None:
    """Return the layout of the table in `rows`, or None if every row is empty."""
    is_known = rules.is_known
    filled_indexes = [index for index, row in enumerate(rows) if _count_nonblank_cells(row)]
    if not filled_indexes:
        return None
    if layout := _match_headerless_layout(rows, filled_indexes, rules.headerless_columns):
        return layout
    # A title is narrower than the table beneath it, and names fewer columns.
    max_filled_count = max(_count_nonblank_cells(rows[index]) for index in filled_indexes)
    known_counts = {index: _count_known(rows[index], is_known) for index in filled_indexes[:_MAX_HEADER_SEARCH_ROWS]}
    for index in known_counts:
        if known_counts[index] and _is_data_row(rows, index, is_known):
            known_counts[index] = 0
    index = max(
        known_counts,
        key=lambda index: (known_counts[index], 2 * _count_nonblank_cells(rows[index]) > max_filled_count, -index),
    )
    last_header_index = index + 1 if index + 1 in filled_indexes and _is_units_row(rows[index + 1]) else index
    below = [rows[index] for index in filled_indexes if index > last_header_index]
    width = _infer_width(rows[index], below)
    headers = deduplicate_headers([*rows[index], *[""] * width][:width])
    regular_fraction = sum(len(row) == width for row in below) / max(len(below), 1)
    return Layout(
        headers,
        last_header_index + 1,
        last_header_index,
        known_counts[index],
        regular_fraction,
        index,
        _has_data_above(rows[:index], below, width),
        rows[index - 1] if index else (),
        rows[index + 1] if index + 1 < len(rows) else (),
    )


def require_table(layout: Layout | None) -> Layout:
    """Return `layout`, or raise AlmonerError if it is empty, is too wide or has no usable header row."""
    if layout is None:
        raise AlmonerError("it is empty.")
    limits.check_column_count(len(layout.headers))
    if not layout.known_count:
        raise AlmonerError(
            "it has no header row, or no row near the top names a column that Almoner knows. Check that it is the "
            "right file, and add a header row if it has none; docs/importing.md says how to name columns."
        )
    if layout.has_data_above:
        raise AlmonerError(
            f"it has no header row above its first data row: row {(layout.header_row or 0) + 1:,} names columns, but "
            "rows above it look like data. Put the header first, or delete those rows if they are titles."
        )
    return layout


def _count_nonblank_cells(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell.strip()) is not None


def _is_data_row(rows: Sequence[Sequence[str]], index: int, is_known: HeaderPredicate) -> bool:
    """Return True if the row is data in which a cell, such as Education, happens to be a known header."""
    row = rows[index][: limits.MAX_COLUMNS]
    peer_rows = [
        other_row
        for other_row in rows
        if len(other_row) == len(rows[index]) and other_row != rows[index] and _count_nonblank_cells(other_row)
    ]
    known_count = value_count = repeat_count = 0
    for position, cell in enumerate(row):
        column = [other_row[position] for other_row in peer_rows if other_row[position].strip()]
        is_value_column = 2 * sum(map(_is_value, column)) > len(column)
        if 0 < len(cell) < 200 and is_known(cell):
            if is_value_column:
                return False
            known_count += 1
        elif _is_value(cell):
            value_count += (is_value_column or not column) and not re.fullmatch(r"\s*20[0-4]\d\s*", cell)
        else:
            repeat_count += cell in column
    if 2 * known_count > _count_nonblank_cells(row) and not value_count:
        return False
    has_full_row_above = any(
        _count_nonblank_cells(other_row) >= max(_count_nonblank_cells(row), 3) for other_row in rows[:index]
    )
    return value_count > 0 or repeat_count >= known_count or has_full_row_above


def _has_data_above(above: Sequence[Sequence[str]], below: Sequence[Sequence[str]], width: int) -> bool:
    """Return True if a row of `above` has values of the same form, in the same columns, as a row of `below`."""

    def get_value_shapes(row: Sequence[str]) -> tuple[str, ...]:
        return tuple(re.sub(r"\w+", "9", cell.strip()) if _is_value(cell) else "" for cell in row)

    # A title can be a label and a value, as in "Records:,250".
    shapes_above = {
        get_value_shapes(row)
        for row in above
        if _count_nonblank_cells(row) > max(2, width // 2) and not row[0].strip().endswith(":")
    }
    return any(map(any, shapes_above)) and any(
        any(shapes) and shapes in shapes_above for shapes in map(get_value_shapes, below)
    )


def _is_units_row(row: Sequence[str]) -> bool:
    """Return True if every non-empty cell is a unit or a format, such as years, (USD) or dd/mm/yyyy."""
    return all(_UNIT.fullmatch(text) for cell in row if (text := cell.strip(" -")))


def _count_known(row: Sequence[str], is_known: HeaderPredicate) -> int:
    return sum(is_known(cell) for cell in set(row[: limits.MAX_COLUMNS]) if 0 < len(cell) < 200)


def _infer_width(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """Return the header's width, or the modal row width if the two differ only by trailing empty cells."""
    widths = Counter(map(len, below))
    modal_width, count = widths.most_common(1)[0] if widths else (len(header), 0)
    if 2 * count <= len(below):
        return len(header)
    min_width = min(modal_width, len(header))
    trailing_cells = [header[min_width:], *(row[min_width:] for row in below if len(row) == modal_width)]
    return len(header) if any(map(_count_nonblank_cells, trailing_cells)) else modal_width


def _match_headerless_layout(
    rows: Sequence[Sequence[str]], filled_indexes: list[int], columns: Mapping[str, bool]
) -> Layout | None:
    """Return a layout of `columns` if most rows have numbers in exactly its numeric columns. The last is optional."""
    expected_flags = list(columns.values())

    def has_expected_types(row: Sequence[str]) -> bool:
        numeric_flags = [re.fullmatch(r"\s*\d[\d.,]*\s*", cell) is not None for cell in row]
        return numeric_flags in (expected_flags, expected_flags[:-1])

    wide_indexes = [index for index in filled_indexes if _count_nonblank_cells(rows[index]) > len(columns) // 2]
    matching_rows = [rows[index] for index in wide_indexes if has_expected_types(rows[index])]
    if 2 * len(matching_rows) <= len(wide_indexes):
        return None
    first_row = wide_indexes[0]
    if not any(re.fullmatch(r"\s*\d+\s*", cell) for cell in rows[first_row]):
        return None
    headers = list(columns)[: len(matching_rows[0])]
    return Layout(headers, first_row, first_row, len(headers), len(matching_rows) / len(wide_indexes))
