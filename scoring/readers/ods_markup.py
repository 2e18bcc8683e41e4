"""Reading an ods sheet's merged ranges, hidden rows, errors, uncached formulas and zero-padded numbers."""

import html
import re
from itertools import product
from zipfile import ZipFile

from scoring.readers import limits
from scoring.readers.sheet_markup import CellIndex, SheetMarkup, split_xml

_CONTENT_PART = "content.xml"
_ROW_TAG = re.compile(rb"<table:table-row(?=[\s>/])")
_CELL_TAG = re.compile(rb"<table:(?:covered-)?table-cell(?=[\s>/])")
_SHEET_NAME = re.compile(rb"""<table:table\s[^>]*?table:name=(["'])(.*?)\1""")
_EPOCH_1904 = re.compile(rb"""<table:null-date\s[^>]*date-value=["']1904""")
_HIDDEN = re.compile(rb"""table:visibility=["'](?:collapse|filter)""")
_COUNT = re.compile(rb"""table:number-([a-z-]+)=["'](\d+)""")
_PADDED_TEXT = re.compile(rb"<text:p>(0\d+(?:[ -]\d+)*|\d{5}-\d{4})<")
_ERROR_TEXT = re.compile(rb"<text:p>(#[^<#]+|Err:\d+)<")
_CACHED_VALUE = re.compile(rb"office:(?:\w+-)?value=|<text:p\b")


def is_ods(archive: ZipFile) -> bool:
    return _CONTENT_PART in archive.namelist()


def read_ods_markup(archive: ZipFile, sheet_name: str) -> SheetMarkup:
    markup, row_index, is_in_sheet = SheetMarkup(), 0, False
    with archive.open(_CONTENT_PART) as xml:
        for fragment_index, row in enumerate(split_xml(xml, _ROW_TAG)):
            if fragment_index == 0:
                markup.is_1904 = _EPOCH_1904.search(row) is not None
            if is_in_sheet:
                tag = row[: row.find(b">")]
                row_indexes = range(row_index, row_index + _parse_counts(tag).get(b"rows-repeated", 1))
                row_index = row_indexes.stop
                if _HIDDEN.search(tag):
                    markup.hidden_rows.append(row_indexes)
                if b"-spanned=" in row or b"table:formula=" in row or _PADDED_TEXT.search(row):
                    _read_cells(row, row_indexes, markup)
            if names := _SHEET_NAME.findall(row):
                if is_in_sheet:
                    break
                is_in_sheet = html.unescape(names[-1][1].decode()) == sheet_name
    return markup


def _read_cells(row: bytes, row_indexes: range, markup: SheetMarkup) -> None:
    column_index = 0
    for cell in _CELL_TAG.split(row)[1:]:
        counts = _parse_counts(cell)
        column_indexes = range(column_index, column_index + counts.get(b"columns-repeated", 1))
        column_index = column_indexes.stop
        height, width = counts.get(b"rows-spanned", 1), counts.get(b"columns-spanned", 1)
        if height * width > 1 or b"table:formula=" in cell or _PADDED_TEXT.search(cell):
            limits.check_column_count(len(column_indexes))
            limits.check_line_count(len(row_indexes) * len(column_indexes))
            for cell_index in product(row_indexes, column_indexes):
                _record_cell(cell, cell_index, height, width, markup)


def _record_cell(cell: bytes, cell_index: CellIndex, height: int, width: int, markup: SheetMarkup) -> None:
    row_index, column_index = cell_index
    if height * width > 1:
        markup.merged_ranges.append((cell_index, (row_index + height - 1, column_index + width - 1)))
    if padded := _PADDED_TEXT.search(cell):
        markup.digit_masks[column_index][row_index] = re.sub(r"\d", "0", padded[1].decode())
    if b"table:formula=" in cell:
        if error := _ERROR_TEXT.search(cell):
            markup.error_texts[column_index][row_index] = error[1].decode()
        elif not _CACHED_VALUE.search(cell):
            markup.uncached_formulas[column_index].append(row_index)


def _parse_counts(xml: bytes) -> dict[bytes, int]:
    """Return the values of attributes such as table:number-rows-repeated, by the end of their names."""
    return {name: int(count) for name, count in _COUNT.findall(xml)}
