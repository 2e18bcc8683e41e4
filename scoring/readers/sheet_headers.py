"""Finding a sheet's header, which merged cells can extend over several rows."""

from dataclasses import dataclass, replace
from itertools import islice

from python_calamine import CalamineSheet

from scoring.readers.group_headers import build_group_error, join_group_headers
from scoring.readers.header_rules import HeaderRules
from scoring.readers.headers import deduplicate_headers
from scoring.readers.layout import SAMPLE_ROWS, Layout, find_layout
from scoring.readers.sheet_markup import SheetMarkup
from scoring.readers.sheet_rows import get_first_column, read_rows


@dataclass(frozen=True)
class SheetTable:
    sheet: CalamineSheet
    markup: SheetMarkup
    layout: Layout
    header_rows: range

    @property
    def headers(self) -> dict[int, str]:
        """The headers by the index of their column in the sheet."""
        return dict(enumerate(self.layout.headers, get_first_column(self.sheet)))


def find_table(sheet: CalamineSheet, markup: SheetMarkup, rules: HeaderRules) -> SheetTable | None:
    rows = list(islice(read_rows(sheet, markup), SAMPLE_ROWS))
    if (layout := find_layout(rows, rules)) is None:
        return None
    # A row of units can lie between the header and the data.
    above_data = range(layout.first_row - 1, max(layout.first_row - 3, -1), -1)
    header_index = next((index for index in above_data if any(map(rules.is_known, filter(None, rows[index])))), None)
    if header_index is None:
        return SheetTable(sheet, markup, layout, range(0))
    first_column = get_first_column(sheet)
    spans = [
        (top, bottom)
        for (top, left), (bottom, _) in markup.merged_ranges
        if top <= header_index <= bottom < len(rows) and any(map(rules.is_known, rows[top][left - first_column :][:1]))
    ]
    top, bottom = min([header_index, *(top for top, _ in spans)]), max([header_index, *(end for _, end in spans)])
    if bottom > top:
        width = len(layout.headers)
        upper, lower = ((rows[index] or [""] * width)[:width] for index in (top, bottom))
        groups = list(upper)
        for (row_index, left), (_, right) in markup.merged_ranges:
            if row_index == top and 0 <= (start := left - first_column) < width:
                for index in range(start, min(right - first_column + 1, width)):
                    groups[index] = upper[start]
        names = [_join_header(*cells, rules) for cells in zip(groups, upper, lower, strict=True)]
        if None in names:
            raise build_group_error(top + 1, names.index(None))
        headers = deduplicate_headers(name or "" for name in names)
        first_row = max(layout.first_row, bottom + 1)
        layout = replace(layout, headers=headers, first_row=first_row, rows_above=first_row - 1)
    elif not layout.has_data_above:
        merged_ends = {
            left - first_column: right - first_column + 1
            for (row_index, left), (_, right) in markup.merged_ranges
            if row_index + 1 == layout.header_row
        }
        layout = join_group_headers(layout, rules, merged_ends)
    return SheetTable(sheet, markup, layout, range(top, bottom + 1))


def _join_header(group: str, upper: str, lower: str, rules: HeaderRules) -> str | None:
    """Name a column from the top and bottom cells of its header. `group` is the merged value over the top cell."""
    if not lower or lower == group:
        return upper
    if (qualified := rules.qualify_header(group, lower)) != lower:
        return qualified
    joined = f"{group} {lower}".strip()
    candidates = [] if rules.names_other_person(group) else filter(None, [joined, lower, upper])
    return next(filter(rules.is_known, candidates), joined)
