"""Detecting a source's format, and calling its loader."""

from pathlib import Path
from typing import Literal

from scoring.errors import AlmonerError
from scoring.readers.data_source import DataSource
from scoring.readers.delimited import load_delimited
from scoring.readers.header_rules import HeaderRules
from scoring.readers.loading import LoadResult
from scoring.readers.text_file import DECOMPRESSORS
from scoring.storage import Relation, Run
lazy from scoring.readers.typed_sources import (
    load_batches,
    read_database_batches,
    read_frame_batches,
    read_parquet_batches,
)
lazy from scoring.readers.workbook import load_workbook

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_SIGNATURE = b"PAR1"


def detect_format(source: DataSource) -> Literal["text", "workbook", "parquet", "database", "dataframe"]:
    """Return the format of `source`. A file's signature decides, because CRMs give text files the extension .xls."""
    if not isinstance(path := source.location, Path):
        return "database" if isinstance(source.location, str) else "dataframe"
    if not path.is_file():
        raise AlmonerError(f"{path} is not a file." if path.exists() else f"there is no file at {path}.")
    with path.open("rb") as file:
        signature = file.read(4)
    if signature in _WORKBOOK_SIGNATURES and path.suffix.lower() not in DECOMPRESSORS:
        return "workbook"
    return "parquet" if signature == _PARQUET_SIGNATURE else "text"


def is_text_file(source: DataSource) -> bool:
    return detect_format(source) == "text"


def load_table(
    run: Run, source: DataSource, table: Relation, rules: HeaderRules, stored_table: Relation | None
) -> LoadResult:
    """Fill `table` with the cells of `source` as text. See `load_delimited` for `stored_table`."""
    if isinstance(source.location, str):
        return load_batches(run.db, table, read_database_batches(source))
    if not isinstance(source.location, Path):
        return load_batches(run.db, table, read_frame_batches(source.location))
    match detect_format(source):
        case "workbook":
            return load_workbook(run, source.location, source.sheet, table, rules)
        case "parquet":
            return load_batches(run.db, table, read_parquet_batches(source.location))
    return load_delimited(run, source.location, table, rules, stored_table)
