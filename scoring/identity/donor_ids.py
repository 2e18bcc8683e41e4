"""Assigns a final id to each row of a list whose own id is missing or duplicated."""

import numpy as np

from scoring.lists.staging import build_values_query, get_raw_table_name
from scoring.lists.value_parsing import get_source_headers
from scoring.readers.headers import LINE, is_unnamed, normalize_header
from scoring.storage import Database, load_query
from scoring.storage.arrays import to_numpy
from scoring.storage.statements import Relation, join_sql


def resolve_donor_ids(db: Database, source_id: int, changed_lines: Relation | None = None) -> Relation | None:
    """Fill staged.identities. Return the `line` and raw `donor_id` of the rows that needed it, or None if none did.

    With `changed_lines`, only those lines and the rows that share an id with them are checked.
    """
    db.execute(t"delete from staged.identities where source_id = {source_id}")
    raw_ids = _create_raw_id_view(db, source_id, changed_lines)
    if _has_unique_ids(db, raw_ids):
        return None
    ambiguous_ids = db.materialize(
        "missing_or_duplicate_ids", load_query("identity/missing_or_duplicate_ids"), raw_ids=raw_ids
    )
    # An unnamed column is usually a row number, which would make a generated id depend on row order.
    headers = sorted(
        (header for header in get_source_headers(db, source_id) if not is_unnamed(header)), key=normalize_header
    )
    cells = join_sql(", ", (t"coalesce(trim({header:identifier}), '')" for header in headers))
    row_texts = db.create_temp_view(
        "row_texts",
        t"select {LINE} as line, lower(concat_ws('|', {cells})) as text "
        t"from {get_raw_table_name(source_id)} where {LINE} in (select line from {ambiguous_ids})",
    )
    db.execute(load_query("identity/resolve_donor_ids"), source_id=source_id, row_texts=row_texts)
    return ambiguous_ids


def _create_raw_id_view(db: Database, source_id: int, changed_lines: Relation | None) -> Relation:
    query = t"select line, clean.trim_contact_cell(donor_id) as donor_id from ({build_values_query(db, source_id, [])})"
    if changed_lines:
        changed_ids = t"select donor_id from ({query}) where line in (from {changed_lines})"
        query = (
            t"from ({query}) as all_ids semi join ({changed_ids}) as changed_ids "
            t"on all_ids.donor_id is not distinct from changed_ids.donor_id"
        )
    return db.create_temp_view("raw_ids", query)


def _has_unique_ids(db: Database, raw_ids: Relation) -> bool:
    """Return True if no id is null or duplicated. A hash collision gives False, which only costs the exact check.

    Sorting hashes takes a quarter of the time of grouping by id.
    """
    hash_column = db.fetch_arrow(t"select if(donor_id is null, 0, hash(donor_id)) from {raw_ids}")[0]
    hashes = to_numpy(hash_column, np.uint64)
    hashes.sort()
    return bool(hashes.all() and (hashes[1:] != hashes[:-1]).all())
