"""Reading xlsx, xls and ods workbooks."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.readers.header_rules import HeaderRules
from scoring.readers.layout import require_table
from scoring.readers.loading import LoadResult, load_records
from scoring.readers.ods_markup import is_ods, read_ods_markup
from scoring.readers.sheet_checks import SheetChecks, describe_uncached_formulas
from scoring.readers.sheet_choice import choose_sheet
from scoring.readers.sheet_headers import find_table
from scoring.readers.sheet_markup import SheetMarkup
from scoring.readers.sheet_rows import read_rows
from scoring.readers.text_file import DECOMPRESSION_ERRORS
from scoring.readers.workbook_size import check_workbook_size
from scoring.readers.xls_markup import read_xls_markup
from scoring.readers.xlsx_markup import is_xlsx, read_xlsx_markup
from scoring.storage import Relation, Run


def load_workbook(run: Run, path: Path, sheet_name: str | None, table: Relation, rules: HeaderRules) -> LoadResult:
    """Fill `table` from one sheet, and add a note to the run for whatever is not read."""
    with _translate_errors():
        if zipfile.is_zipfile(path):
            check_workbook_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet, unread_sheets = choose_sheet(run, path, book, sheet_name, rules)
            markup = _read_markup(path, book, sheet.name)
    uncached_cells = [(row, column) for column, rows in markup.uncached_formulas.items() for row in rows]
    sheet_table = find_table(sheet, markup, rules)
    if uncached_cells and not (sheet_table and sheet_table.layout.known_count):
        raise AlmonerError(describe_uncached_formulas(sheet.name, uncached_cells))
    if sheet_table is None:
        raise AlmonerError("it is empty.")
    layout = require_table(sheet_table.layout)

    date_columns = [column for column, header in sheet_table.headers.items() if rules.is_date(header)]
    checks = SheetChecks(sheet_table, rules)
    result = LoadResult(rows_read=layout.rows_above, rows_skipped=layout.rows_above)
    load_records(run, table, layout.headers, checks.check_rows(read_rows(sheet, markup, date_columns)), result)
    checks.require_valid()
    if unread_sheets:
        run.notes.append(f'{path.name}: the sheet "{sheet.name}" was read. Not read: {format_list(unread_sheets)}.')
    if uncached_cells:
        description = describe_uncached_formulas(sheet.name, uncached_cells)
        run.notes.append(f"{path.name}: {description} Such a cell is read as blank.")
    return result


def _read_markup(path: Path, book: CalamineWorkbook, sheet_name: str) -> SheetMarkup:
    with path.open("rb") as file:
        if file.read(2) != b"PK":  # An xls can embed a zip, which is_zipfile would find.
            return read_xls_markup(path, sheet_name)
    with zipfile.ZipFile(path) as archive:
        if is_xlsx(archive):
            return read_xlsx_markup(archive, sheet_name)
        if is_ods(archive):
            return read_ods_markup(archive, sheet_name)
    # Of an xlsb sheet, only the merged ranges are available.
    return SheetMarkup(merged_ranges=book.get_sheet_by_name(sheet_name, load_merged_cells=True).merged_cell_ranges)


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Raise a library's error as an AlmonerError without its message, which can quote a cell."""
    try:
        yield
    except PasswordError:
        raise AlmonerError("it is protected by a password. Save a copy without one.") from None
    except BaseException as error:
        # A panic in the Rust library has no class that can be imported.
        is_panic = type(error).__name__ == "PanicException"
        if not is_panic and not isinstance(
            error, (CalamineError, UnicodeError, ParseError, LookupError, *DECOMPRESSION_ERRORS)
        ):
            raise
        raise AlmonerError(
            f"it is not a workbook that can be opened ({type(error).__name__}). Save it again."
        ) from None
