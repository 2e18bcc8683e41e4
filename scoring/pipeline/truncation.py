"""Finding evidence that a text file was cut off.

Editors and some programs never end the last line, so a missing final line end is not evidence by itself.
"""

import os
from pathlib import Path

from scoring.errors import AlmonerError, prefix_errors
from scoring.lists.staging import get_raw_table_name
from scoring.readers.data_source import DataSource
from scoring.readers.formats import is_text_file
from scoring.readers.headers import LINE
from scoring.readers.loading import get_table_headers
from scoring.storage import Database, Run, load_query
from scoring.storage.records import SourceRecord
from scoring.storage.statements import Relation, Sql, render_sql

TRUNCATION_MESSAGE = "it stops in the middle of a line, so it may be cut off."


def check_configured_files(run: Run, accept_hint: str) -> None:
    """Raise AlmonerError if a suppression file or gift export that `run` has imported may be cut off.

    A partial id would suppress another donor, and a partial amount would be stored as a smaller gift.
    """
    if label := run.db.fetch_value(load_query("pipeline/truncated_sources"), run_id=run.run_id):
        with prefix_errors(label):
            raise AlmonerError(f"{TRUNCATION_MESSAGE} If the file is right, end its last line, or {accept_hint}.")


def materialize_last_cells(db: Database, source: SourceRecord, data_source: DataSource) -> Relation | None:
    """Store what `has_truncated_last_cell` needs of `source`, before `data_source` replaces it.

    Return None unless `source` had a final line end that `data_source` may lack.
    """
    path = data_source.location
    if source.ending != "whole" or not (isinstance(path, Path) and data_source.size and is_text_file(data_source)):
        return None
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        if file.read() == b"\n":
            return None
    return db.materialize("previous_last_cells", _build_last_cells_query(db, source.source_id))


def has_truncated_last_cell(db: Database, source_id: int, previous_last_cells: Relation) -> bool:
    """Return True if the last record of `source_id` is a proper prefix of a previous record, and equal to none."""
    last_cells = db.create_temp_view("last_cells", _build_last_cells_query(db, source_id))
    is_truncated = db.fetch_value(
        load_query("pipeline/is_last_cell_truncated"), last_cells=last_cells, previous_last_cells=previous_last_cells
    )
    db.execute(t"drop view {last_cells}; drop table {previous_last_cells}")
    return bool(is_truncated)


def _build_last_cells_query(db: Database, source_id: int) -> Sql:
    """Return a query for each record's line, last cell and a hash of the cells before that."""
    table = get_raw_table_name(source_id)
    *leading_headers, last_header = get_table_headers(db, table)
    return render_sql(
        t"select {LINE:identifier} as line, hash([{leading_headers:identifier}]::varchar[]) as leading_hash, "
        t"coalesce({last_header:identifier}, '') as last_cell from {table}"
    )
