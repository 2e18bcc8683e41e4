"""Joining a header with the group headers in the row above it, such as Deceased over Y/N and Date."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from scoring.errors import AlmonerError
from scoring.readers.header_rules import HeaderRules
from scoring.readers.headers import deduplicate_headers, is_unnamed, strip_copy_suffix
from scoring.readers.layout import Layout


def join_group_headers(layout: Layout, rules: HeaderRules, merged_ends: Mapping[int, int]) -> Layout:
    """Return `layout` with each header qualified by its group. Raise AlmonerError if a result is ambiguous.

    `merged_ends` maps the first column of each merged range above the header to its exclusive end. Without any, a
    group could extend over all the empty cells to its right.
    """
    _reject_subheaders(layout, rules)
    headers, width = list(layout.headers), len(layout.headers)
    starts = [index for index, cell in enumerate(layout.row_above[:width]) if cell.strip()]
    for start, next_start in pairwise([*starts, width]):
        group = layout.row_above[start].strip()
        end = min(merged_ends.get(start, start + 1), width)
        if _is_title(group, range(start, end), len(starts), layout.headers, rules):
            continue
        for index in range(start, end if merged_ends else next_start):
            header = strip_copy_suffix(headers[index])
            if is_unnamed(header):
                if index == start and rules.is_known(group):
                    headers[index] = group
            elif (qualified := rules.qualify_header(group, header)) != header:
                if qualified is None or index >= end:
                    raise build_group_error(layout.header_row or 0, index)
                headers[index] = qualified
    if headers == layout.headers:
        return layout
    return replace(layout, headers=deduplicate_headers(map(strip_copy_suffix, headers)))


def build_group_error(top_line: int, column_index: int) -> AlmonerError:
    return AlmonerError(
        f"its header has two rows, {top_line:,} and {top_line + 1:,}, and it is ambiguous what the upper row means for "
        f"column {column_index + 1:,} of the table, so a death or an opt-out could be misread. Give it one header row "
        'that names each column in full, such as "Do Not Mail" or "Spouse Deceased".'
    )


def _is_title(text: str, columns: range, cell_count: int, headers: Sequence[str], rules: HeaderRules) -> bool:
    """Return True if `text`, one of `cell_count` non-empty cells above the header, is not a group header."""
    if re.search(r"[\d:]", text) or (cell_count == 1 and columns.start == 0 and len(columns) in (1, len(headers))):
        return True
    first_header = headers[columns.start]
    is_ordinary_column = rules.is_essential(first_header) and not rules.is_unmergeable(first_header)
    return is_ordinary_column and rules.qualify_header(text, first_header) is None


def _reject_subheaders(layout: Layout, rules: HeaderRules) -> None:
    """Raise AlmonerError if the header is itself a row of groups, and the row below names their columns."""
    if not layout.row_below or layout.row_below[0].strip():
        return
    group = ""
    for index, (header, cell) in enumerate(zip(layout.headers, layout.row_below, strict=False)):
        if not is_unnamed(header):
            group = header
        elif cell.strip() and rules.qualify_header(group, cell) != cell:
            raise build_group_error((layout.header_row or 0) + 1, index)
