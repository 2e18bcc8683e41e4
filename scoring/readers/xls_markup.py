"""Reading an xls sheet's merged ranges, hidden rows and zero-padded number formats."""

import io
from pathlib import Path

import xlrd

from scoring.errors import AlmonerError
from scoring.readers.sheet_markup import SheetMarkup, parse_digit_mask


def read_xls_markup(path: Path, sheet_name: str) -> SheetMarkup:
    """Return the sheet's markup. An xls formula always has a cached value, so none is reported as uncached."""
    try:
        with xlrd.open_workbook(
            path, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        ) as book:
            sheet = book.sheet_by_name(sheet_name)
    except MemoryError:
        raise
    except Exception as error:  # xlrd reports damage with assertions and built-in errors too.
        cause = type(error).__name__
        raise AlmonerError(f"its row and cell formats cannot be read ({cause}). Save it as xlsx.") from None
    markup = SheetMarkup(
        merged_ranges=[((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in sheet.merged_cells],
        hidden_rows=[range(index, index + 1) for index, row in sorted(sheet.rowinfo_map.items()) if row.hidden],
        is_1904=bool(book.datemode),
    )
    format_masks = {key: parse_digit_mask(entry.format_str or "") for key, entry in book.format_map.items()}
    masks = {style.xf_index: mask for style in book.xf_list if (mask := format_masks.get(style.format_key))}
    for row_index in range(sheet.nrows if masks else 0):
        for column_index in range(sheet.row_len(row_index)):
            if mask := masks.get(sheet.cell_xf_index(row_index, column_index)):
                markup.digit_masks[column_index][row_index] = mask
    return markup
