"""Converting a sheet's cells to the text that a spreadsheet program displays."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineSheet

from scoring.readers.sheet_markup import SheetMarkup

_DAYS_1900_TO_1904 = 1462
_ZIP_PLUS_4 = "00000-0000"


def get_first_column(sheet: CalamineSheet) -> int:
    """Return the index of the sheet's column that each row of `read_rows` starts with."""
    return sheet.start[1] if sheet.start else 0


def read_rows(sheet: CalamineSheet, markup: SheetMarkup, date_columns: Collection[int] = ()) -> Iterator[list[str]]:
    """Yield every row from row 1, an empty one as []. Serial dates in `date_columns` are made to count from 1900."""
    return _fill_merged_rows(_format_rows(sheet, markup, date_columns), markup, get_first_column(sheet))


def _format_rows(sheet: CalamineSheet, markup: SheetMarkup, date_columns: Collection[int]) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    columns = range(sheet.start[1], sheet.start[1] + sheet.width)
    masks = [(column - columns.start, by_row) for column, by_row in markup.digit_masks.items() if column in columns]
    errors = [(column - columns.start, by_row) for column, by_row in markup.error_texts.items() if column in columns]
    serial_indexes = [column - columns.start for column in date_columns if markup.is_1904]
    cell_rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for row_index, cells in enumerate(cell_rows):
        for index, by_row in errors:
            cells[index] = by_row.get(row_index, cells[index])
        if cells[-1] == "" and cells.count("") == len(cells):
            yield []
            continue
        for index in serial_indexes:
            # Only a number of five digits is read as a serial date.
            if isinstance(serial := cells[index], int | float) and 10_000 <= serial + _DAYS_1900_TO_1904 < 100_000:
                cells[index] = serial + _DAYS_1900_TO_1904
        row = [cell if type(cell) is str else _format_cell(cell) for cell in cells]
        for index, by_row in masks:
            if row_index in by_row and type(cells[index]) is not str and row[index].isdigit():
                row[index] = _apply_mask(row[index], by_row[row_index])
        yield row


def _format_cell(cell: object) -> str:
    """Return a cell's text. A workbook stores every number as a float, so 42.0 is written as 42."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)


def _apply_mask(digits: str, mask: str) -> str:
    """Pad `digits` to the zeros of `mask`. A five-digit ZIP in a ZIP+4 column keeps five digits.

    >>> [_apply_mask(digits, "00000-0000") for digits in ("21381234", "2138")], _apply_mask("123456", "000")
    (['02138-1234', '02138'], '123456')
    """
    if mask.isdigit():
        return digits.zfill(len(mask))
    if mask == _ZIP_PLUS_4 and len(digits) <= 5:
        return digits.zfill(5)
    width = mask.count("0")
    padded = digits.zfill(width)
    return padded[:-width] + mask.replace("0", "{}").format(*padded[-width:])


def _fill_merged_rows(rows: Iterator[list[str]], markup: SheetMarkup, first_column: int) -> Iterator[list[str]]:
    """Copy each merged value down its first column. An empty row stays empty: it is part of the record above it."""
    merges_by_top_row = defaultdict(list)
    for (top, left), (bottom, _) in markup.merged_ranges:
        if bottom > top:
            merges_by_top_row[top].append((left - first_column, bottom))
    active_merges: dict[int, tuple[int, str]] = {}
    for row_index, row in enumerate(rows):
        if row:
            for index, (bottom, text) in active_merges.items():
                if row_index <= bottom:
                    row[index] = text
            for index, bottom in merges_by_top_row.get(row_index, ()):
                if 0 <= index < len(row) and row[index]:
                    active_merges[index] = bottom, row[index]
        yield row
