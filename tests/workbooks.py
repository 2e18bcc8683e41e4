"""Writing the same small workbook as xlsx, ods or xls. Every donor in the tests is made up."""

from dataclasses import dataclass, field

import openpyxl
import xlwt
from odf import table as ods
from odf.opendocument import OpenDocumentSpreadsheet
from odf.text import P
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import CALENDAR_MAC_1904


@dataclass(frozen=True)
class Formatted:
    number: int
    number_format: str
    display_text: str


@dataclass
class Sheet:
    """A text that starts with = is a formula with no cached value, and one that starts with # is an error."""

    rows: list
    name: str = "Donors"
    merged: list[str] = field(default_factory=list)
    hidden_lines: list[int] = field(default_factory=list)

    def iterate_cells(self):
        for row_index, row in enumerate(self.rows):
            yield from ((row_index, column_index, cell) for column_index, cell in enumerate(row) if cell is not None)


def save_workbook(path, *sheets, is_1904=False):
    {".xlsx": _save_xlsx, ".ods": _save_ods, ".xls": _save_xls}[path.suffix](path, sheets, is_1904)
    return path


def _save_xlsx(path, sheets, is_1904):
    book = openpyxl.Workbook()
    book.remove(book.active)
    if is_1904:
        book.epoch = CALENDAR_MAC_1904
    for sheet in sheets:
        target = book.create_sheet(sheet.name)
        for row_index, column_index, cell in sheet.iterate_cells():
            if isinstance(cell, Formatted):
                target.cell(row_index + 1, column_index + 1, cell.number).number_format = cell.number_format
            else:
                target.cell(row_index + 1, column_index + 1, cell)
        for address in sheet.merged:
            target.merge_cells(address)
        for line in sheet.hidden_lines:
            target.row_dimensions[line].hidden = True
    book.save(path)


def _save_xls(path, sheets, is_1904):
    book = xlwt.Workbook()
    book.dates_1904 = is_1904
    for sheet in sheets:
        target = book.add_sheet(sheet.name)
        for row_index, column_index, cell in sheet.iterate_cells():
            if isinstance(cell, Formatted):
                target.write(row_index, column_index, cell.number, xlwt.easyxf(num_format_str=cell.number_format))
            elif str(cell).startswith("#"):
                target.row(row_index).set_cell_error(column_index, cell.replace("#N/A", "#N/A!"))
            else:
                target.write(row_index, column_index, cell)
        for left, top, right, bottom in map(range_boundaries, sheet.merged):
            target.merged_ranges.append((top - 1, bottom - 1, left - 1, right - 1))
        for line in sheet.hidden_lines:
            target.row(line - 1).hidden = True
    book.save(path)


def _save_ods(path, sheets, is_1904):
    book = OpenDocumentSpreadsheet()
    if is_1904:
        book.spreadsheet.addElement(settings := ods.CalculationSettings())
        settings.addElement(ods.NullDate(datevalue="1904-01-01"))
    for sheet in sheets:
        book.spreadsheet.addElement(target := ods.Table(name=sheet.name))
        spans = {
            (top, left): {"numberrowsspanned": bottom - top + 1, "numbercolumnsspanned": right - left + 1}
            for left, top, right, bottom in map(range_boundaries, sheet.merged)
        }
        for line, cells in enumerate(sheet.rows, start=1):
            target.addElement(row := ods.TableRow(visibility="filter" if line in sheet.hidden_lines else "visible"))
            for column_number, cell in enumerate(cells or [None], start=1):
                row.addElement(_make_ods_cell(cell, spans.get((line, column_number), {})))
    book.save(path)


def _make_ods_cell(cell, attributes):
    if cell is None or str(cell).startswith("="):
        return ods.TableCell(**attributes, **({"formula": f"of:{cell}"} if cell else {}))
    if isinstance(cell, Formatted):
        element, cell = ods.TableCell(valuetype="float", value=cell.number, **attributes), cell.display_text
    elif not isinstance(cell, str):
        element = ods.TableCell(valuetype="float", value=cell, **attributes)
    elif cell.startswith("#"):  # As LibreOffice saves an error.
        element = ods.TableCell(valuetype="string", stringvalue="", formula="of:=NA()", **attributes)
    else:
        element = ods.TableCell(valuetype="string", **attributes)
    element.addElement(P(text=str(cell)))
    return element
