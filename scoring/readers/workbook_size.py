"""Rejecting a workbook that would exhaust memory. python-calamine loads a whole sheet, including its empty cells."""

import re
import zipfile
from pathlib import Path
from typing import IO

from scoring.errors import AlmonerError
from scoring.readers import limits
from scoring.readers.sheet_markup import parse_column

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
# A typical sheet has a ratio of about 10.
_MAX_COMPRESSION_RATIO = 100


def check_workbook_size(path: Path) -> None:
    """Raise AlmonerError above a limit. Only parts that are sparse or unusually compressible are scanned in full."""
    with zipfile.ZipFile(path) as archive:
        limits.check_uncompressed_size(sum(part.file_size for part in archive.infolist()), limits.MAX_WORKBOOK_BYTES)
        for part in archive.infolist():
            if part.filename.endswith(".xml") and not part.flag_bits & 1:
                with archive.open(part) as xml:
                    dimension = _DIMENSION.search(xml.read(4096))
                    declared_cell_count = (parse_column(dimension[1]) + 1) * int(dimension[2]) if dimension else 0
                    is_sparse = declared_cell_count > max(limits.MAX_SPARSE_CELLS, part.file_size)
                    if is_sparse or part.file_size > _MAX_COMPRESSION_RATIO * part.compress_size:
                        xml.seek(0)
                        _check_cells(xml)


def _check_cells(xml: IO[bytes]) -> None:
    """Check the extent of the cells that have values. The declared dimension includes cells that are only formatted."""
    columns, row_count, filled_count = {b"A"}, 0, 0
    while block := xml.read(limits.MAX_LINE_BYTES):
        if len(block) == limits.MAX_LINE_BYTES and b"<" not in block:
            raise limits.build_length_error("a cell")
        if cells := _FILLED_CELL.findall(block):
            columns.update(column for column, _ in cells)
            row_count, filled_count = max(row_count, int(cells[-1][1])), filled_count + len(cells)
    last_column = max(columns, key=parse_column)
    if (parse_column(last_column) + 1) * row_count > max(limits.MAX_SPARSE_CELLS, 10 * filled_count):
        raise AlmonerError(
            f"a sheet reaches column {last_column.decode()} and row {row_count:,} but is nearly empty; "
            f"the limit for such a sheet is {limits.MAX_SPARSE_CELLS:,} cells. "
            "Delete the stray cells far from the table, or save it as CSV."
        )
