"""Reading sources whose columns have types already: Parquet, DataFrames and other databases."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import pyarrow as pa
lazy import pandas
lazy from pyarrow import compute
lazy from pyarrow.parquet import ParquetFile

from scoring.errors import AlmonerError
from scoring.readers import limits
from scoring.readers.data_source import DataSource
from scoring.readers.headers import deduplicate_headers
from scoring.readers.loading import LoadResult, assign_line_numbers, create_text_table
from scoring.storage import Database, Relation, Sql, quote_identifier, render_sql
lazy from scoring.storage.remote import stream_rows

BATCH_CELLS = 8_000_000
BATCH_BYTES = 2**27
_VARIABLE_WIDTH_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def load_batches(db: Database, table: Relation, batches: Iterable[pa.Table]) -> LoadResult:
    result = LoadResult()
    for batch in batches:
        limits.check_column_count(batch.num_columns)
        if not batch.num_columns:
            raise AlmonerError("it is empty.")
        headers = deduplicate_headers(batch.column_names)
        _check_cell_lengths(batch.rename_columns(headers))
        cells = [
            cast_to_text(quote_identifier(header), data_type)
            for header, data_type in zip(headers, batch.schema.types, strict=True)
        ]
        create_text_table(db, table, headers)
        with db.register_batch(batch.rename_columns(headers)) as batch_view:
            db.execute(t"insert into {table} select {cells} from {batch_view}")
        result.rows_read += batch.num_rows
    if not result.rows_read:
        raise AlmonerError("it has no rows.")
    assign_line_numbers(db, table, 1)
    # There are no bytes to hash, and a sum needs no sorting or memory.
    digest = t"select sha256(sum(md5_number_lower(to_json(rows)::varchar)::hugeint)::varchar) from {table} as rows"
    result.sha256 = db.fetch_value(digest)
    return result


def _check_cell_lengths(batch: pa.Table) -> None:
    for header, column in zip(batch.column_names, batch.columns, strict=True):
        for chunk in column.chunks:
            cells = chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk
            can_exceed = cells.type in _VARIABLE_WIDTH_TYPES and cells.nbytes > limits.MAX_LINE_BYTES
            if can_exceed and (compute.max(compute.binary_length(cells)).as_py() or 0) > limits.MAX_LINE_BYTES:
                raise limits.build_length_error(f'a cell of the column "{header}"')


def cast_to_text(expression: str, data_type: pa.DataType) -> Sql:
    """Return SQL for the text of the SQL `expression`, which is the same on every machine."""
    column = Sql(expression)
    if pa.types.is_dictionary(data_type):
        data_type = data_type.value_type
    if pa.types.is_timestamp(data_type) and data_type.tz:
        return render_sql(t"({_convert_to_local_time(column, data_type.tz)})::varchar")
    # pandas converts an integer column with a missing value to floats, but the id 42 is not 42.0.
    if pa.types.is_floating(data_type):
        return render_sql(rt"regexp_replace(nullif({column}, 'nan')::varchar, '\.0$', '')")
    return render_sql(t"nullif({column}::varchar, '')")


def _convert_to_local_time(column: Sql, zone: str) -> Sql:
    """Return SQL for the time in the column's own `zone`, a name or an offset. A cast would use the machine's zone."""
    if offset := re.fullmatch(r"([+-])(\d\d):?(\d\d)?", zone):
        sign, hours, minutes = offset.groups("0")
        offset_minutes = 60 * int(hours) + int(minutes)
        return render_sql(t"timezone('UTC', {column}::timestamptz) {Sql(sign)} to_minutes({offset_minutes})")
    return render_sql(t"timezone({zone}, {column}::timestamptz)")


def read_parquet_batches(path: Path) -> Iterator[pa.Table]:
    try:
        with path.open("rb") as file:
            parquet = ParquetFile(file)
            for batch in parquet.iter_batches(_choose_batch_size(parquet)):
                batch.validate(full=True)
                yield pa.Table.from_batches([batch])
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = type(error).__name__  # The message can quote a cell.
        raise AlmonerError(f"it is not a Parquet file that can be read ({cause}). Export it again.") from None


def _choose_batch_size(parquet: ParquetFile) -> int:
    """Return the rows per batch. Raise AlmonerError if the footer or the first rows show that a limit is exceeded."""
    footer = parquet.metadata
    limits.check_column_count(len(parquet.schema_arrow))
    limits.check_line_count(footer.num_rows)
    groups = [footer.row_group(index) for index in range(footer.num_row_groups)]
    limits.check_uncompressed_size(sum(group.total_byte_size for group in groups))
    if any(group.total_byte_size > limits.MAX_LINE_BYTES * max(group.num_rows, 1) for group in groups):
        raise limits.build_length_error("a row")
    # Dictionary encoding stores a repeated string once, so the footer can understate the size by any amount.
    first_batch = next(parquet.iter_batches(32), None)
    row_bytes = max(first_batch.nbytes // first_batch.num_rows, 1) if first_batch else 1
    limits.check_uncompressed_size(row_bytes * footer.num_rows)
    return max(1, min(BATCH_CELLS // max(footer.num_columns, 1), BATCH_BYTES // row_bytes))


def read_frame_batches(frame: pandas.DataFrame) -> Iterator[pa.Table]:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    # An object column can mix types, which Arrow refuses.
    columns = [cells.astype("string") if cells.dtype == object else cells for _, cells in frame.items()]
    yield pa.table([pa.array(cells) for cells in columns], names=[str(name) for name in frame.columns])


def read_database_batches(source: DataSource) -> Iterator[pa.Table]:
    for names, rows in stream_rows(str(source.location), source.table, source.query):
        yield pa.table([_convert_to_arrow(cells) for cells in zip(*rows, strict=True)], names=names)


def _convert_to_arrow(cells: tuple[object, ...]) -> pa.Array:
    try:
        column = pa.array(cells)
    except pa.ArrowException, OverflowError:  # SQLite lets a column mix types.
        return pa.array([None if cell is None else str(cell) for cell in cells])
    if pa.types.is_timestamp(column.type):
        # Arrow would convert every value to the first value's offset.
        return pa.array([cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell for cell in cells])
    return column
