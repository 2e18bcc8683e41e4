"""Atomic writing of a query result as a CSV, xlsx or Parquet file."""

from itertools import chain
from pathlib import Path

from duckdb import DuckDBPyRelation
lazy import pyarrow.parquet
lazy import xlsxwriter

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.storage.paths import replace_atomically
from scoring.storage.query_output import BATCH_ROWS, Batches, fetch_batches, write_csv

MAX_SHEET_ROWS = 1_048_576


def write_file(result: DuckDBPyRelation, path: Path) -> None:
    writers = {".csv": _write_csv, ".xlsx": _write_xlsx, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise AlmonerError(f"{path}: unsupported file extension. Almoner writes {format_list(writers)}.")
    if not path.parent.is_dir():
        raise AlmonerError(f"{path}: the directory {path.parent} does not exist.")
    with replace_atomically(path) as temp_path:
        writers[path.suffix.lower()](result, temp_path)


def _write_csv(result: DuckDBPyRelation, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(result, file, line_end="\r\n", fetch=_fetch_joined_lines)


def _fetch_joined_lines(lines: DuckDBPyRelation) -> Batches:
    """Yield each batch of `lines` as one string, decoded from Arrow's contiguous buffer instead of line by line."""
    for batch in lines.to_arrow_reader(BATCH_ROWS):
        column = batch.column(0)
        _, offsets, text = column.buffers()
        line_offsets = memoryview(offsets).cast("i")
        yield [(str(text[line_offsets[column.offset] : line_offsets[column.offset + len(column)]], "utf-8"),)]


def _write_xlsx(result: DuckDBPyRelation, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        sheet = workbook.add_worksheet()
        # By default, xlsxwriter converts some strings to formulas and links.
        sheet.add_write_handler(str, lambda worksheet, row, column, text, *_: worksheet.write_string(row, column, text))
        for row_index, row in enumerate(chain([result.columns], chain.from_iterable(fetch_batches(result)))):
            if row_index == MAX_SHEET_ROWS:
                raise AlmonerError(
                    f"The result exceeds the {MAX_SHEET_ROWS - 1:,} rows of an xlsx sheet. Write .csv or .parquet."
                )
            sheet.write_row(row_index, 0, row)


def _write_parquet(result: DuckDBPyRelation, path: Path) -> None:
    batches = result.to_arrow_reader(10 * BATCH_ROWS)
    with pyarrow.parquet.ParquetWriter(path, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
