"""Rejecting a sheet whose rows are ambiguous or incomplete. Messages give addresses and counts, never cell values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from scoring.errors import AlmonerError
from scoring.formatting import format_count_noun, format_list
from scoring.readers.bad_rows import TOTALS_LABEL
from scoring.readers.header_rules import HeaderRules
from scoring.readers.loading import Record
from scoring.readers.sheet_headers import SheetTable
from scoring.readers.sheet_markup import format_address
from scoring.readers.sheet_rows import get_first_column

_ITEMS_SHOWN = 5
_RECALCULATE = "Open the workbook in a spreadsheet program, recalculate it and save it."


class SheetChecks:
    """Collects a table's errors while `check_rows` yields its rows. `require_valid` then raises the first."""

    def __init__(self, table: SheetTable, rules: HeaderRules) -> None:
        self._table = table
        self._read_columns = {
            column for column, header in table.headers.items() if rules.is_known(header) or rules.is_essential(header)
        }
        self._unmergeable_columns = {column for column, header in table.headers.items() if rules.is_unmergeable(header)}
        self._hidden_lines: list[int] = []
        self._total_rows: set[int] = set()
        self._ambiguous_merges: list[str] = []

    def check_rows(self, rows: Iterator[list[str]]) -> Iterator[Record]:
        """Yield the rows below the header with their line numbers."""
        markup, first_column = self._table.markup, get_first_column(self._table.sheet)
        hidden_ranges = iter(markup.hidden_rows)
        hidden_range = next(hidden_ranges, None)
        merges = defaultdict(list)
        for (top, left), (_, right) in markup.merged_ranges:
            if left >= first_column and any(left < column <= right for column in self._unmergeable_columns):
                merges[top].append(left)
        for row_index, row in islice(enumerate(rows), self._table.layout.first_row, None):
            while hidden_range is not None and hidden_range.stop <= row_index:
                hidden_range = next(hidden_ranges, None)
            if hidden_range is not None and row_index in hidden_range and "".join(row).strip():
                self._hidden_lines.append(row_index + 1)
            if markup.uncached_formulas and "" in row and TOTALS_LABEL.fullmatch(next(filter(None, row), "")):
                self._total_rows.add(row_index)
            for left in merges.get(row_index, ()):
                # A merged value that is alone in its row is a subheading or a footnote.
                if any(row[left - first_column :][:1]) and len(row) - row.count("") > 1:
                    self._ambiguous_merges.append(format_address(row_index, left))
            yield row_index + 1, row

    def require_valid(self) -> None:
        table, name = self._table, self._table.sheet.name
        required_cells = [
            (row_index, column)
            for column, row_indexes in table.markup.uncached_formulas.items()
            for row_index in row_indexes
            if row_index in table.header_rows
            or (
                column in self._read_columns
                and row_index >= table.layout.first_row
                and row_index not in self._total_rows
            )
        ]
        if required_cells:
            raise AlmonerError(describe_uncached_formulas(name, required_cells))
        if self._hidden_lines:
            ranges = _format_abbreviated_list(_format_ranges(self._hidden_lines))
            raise AlmonerError(
                f'the sheet "{name}" has {format_count_noun(len(self._hidden_lines), "hidden or filtered row")} '
                f"({ranges}), so it is ambiguous which rows are meant. "
                "To import every row, clear the filter and unhide the rows. "
                "To import only the visible rows, copy them to a new workbook."
            )
        if self._ambiguous_merges:
            raise AlmonerError(
                f'the sheet "{name}" has cells that are merged across an opt-out or death column '
                f"({_format_abbreviated_list(self._ambiguous_merges)}), so it is ambiguous which column they "
                "belong to. Unmerge them and fill in each column."
            )


def describe_uncached_formulas(sheet_name: str, cells: Sequence[tuple[int, int]]) -> str:
    addresses = _format_abbreviated_list([format_address(*cell) for cell in sorted(cells)[: _ITEMS_SHOWN + 1]])
    count = format_count_noun(len(cells), "formula")
    return f'the sheet "{sheet_name}" has {count} with no cached value ({addresses}). {_RECALCULATE}'


def _format_ranges(lines: list[int]) -> list[str]:
    """Return ascending `lines` as runs of consecutive numbers.

    >>> _format_ranges([2, 3, 4, 9])
    ['2-4', '9']
    """
    ranges: list[list[int]] = []
    for line in lines:
        if ranges and ranges[-1][1] == line - 1:
            ranges[-1][1] = line
        else:
            ranges.append([line, line])
    return [f"{first}-{last}" if last > first else str(first) for first, last in ranges]


def _format_abbreviated_list(items: list[str]) -> str:
    return format_list(items if len(items) <= _ITEMS_SHOWN else [*items[:_ITEMS_SHOWN], "more"])
