"""Excluding erased people from an import."""

from scoring.lists.staging import build_contacts_query, get_raw_table_name
from scoring.readers.loading import drop_rejected_rows
from scoring.storage import Run, load_query
from scoring.storage.compaction import ERASED_REASON, has_erasures, load_erasure_key


def drop_erased_rows(
    run: Run,
    source_id: int,
    list_name: str | None,
    table: str | None = None,
    mapping_source_id: int | None = None,
) -> bool:
    """Replace the rows of erased people with rejects that have no cells. Return True if there were any.

    `table` defaults to the raw table of `source_id`. Its headers are mapped to columns as those of the import
    `mapping_source_id` are, which defaults to `source_id`.
    """
    db = run.db
    if not has_erasures(db):
        return False
    contacts = db.create_temp_view("incoming_contacts", build_contacts_query(db, mapping_source_id or source_id, table))
    identities = db.materialize(
        "incoming_identities",
        load_query("identity/incoming_identities"),
        contacts=contacts,
        source_id=source_id,
        list_name=list_name,
    )
    lines = db.fetch_column(
        load_query("identity/incoming_erased_lines"), identities=identities, secret=load_erasure_key(db, run.paths)
    )
    if lines:
        db.execute(t"delete from raw.rejects where source_id = {source_id} and line in ({lines})")
        db.insert_rows("raw.rejects", [{"line": line} for line in lines], source_id=source_id, reason=ERASED_REASON)
        drop_rejected_rows(db, table or get_raw_table_name(source_id), source_id)
    return bool(lines)
