"""Stores each donor's household key, which is slow to compute. Importing, matching and scoring do not need it."""

from scoring.lists.staging import needs_household_keys, refresh_staging_views
from scoring.storage import Database, load_query
from scoring.storage.changes import ListChanges
from scoring.storage.statements import Relation


def materialize_household_keys(db: Database) -> None:
    """Store the household keys of each list that has addresses but no stored keys."""
    source_ids = db.fetch_column("select source_id from raw.sources where is_current and kind = 'list'")
    pending_ids = [source_id for source_id in source_ids if needs_household_keys(db, source_id)]
    for source_id in pending_ids:
        donors = db.create_temp_view("list_donors", t"from staged.cleaned_contacts where source_id = {source_id}")
        _insert_household_keys(db, donors)
    if pending_ids:
        refresh_staging_views(db)


def update_household_keys(db: Database, source_id: int, changes: ListChanges, changed_donors: Relation) -> None:
    """Recompute the stored keys of `changed_donors`, and of donors who may infer a postal code from them."""
    changed_lines, previous_rows = changes.lines, changes.previous_rows
    stored_keys = t"staged.kept_homes where source_id = {source_id}"
    db.execute(
        t"insert into {previous_rows} by name select building from {stored_keys} and line in (from {changed_lines})"
    )
    db.execute(t"delete from {stored_keys} and line in (from {changed_lines})")
    if needs_household_keys(db, source_id):
        refresh_staging_views(db)
        return
    _insert_household_keys(db, changed_donors)
    dependent_lines = db.materialize(
        "dependent_lines",
        load_query("identity/lines_with_inferred_postal_code"),
        source_id=source_id,
        changed_lines=changed_lines,
        previous_rows=previous_rows,
    )
    if db.fetch_value(t"select count(*) from {dependent_lines}"):
        db.execute(t"delete from {stored_keys} and line in (from {dependent_lines})")
        dependent_donors = db.create_temp_view(
            "dependent_donors",
            t"from staged.cleaned_contacts where source_id = {source_id} and line in (from {dependent_lines})",
        )
        _insert_household_keys(db, dependent_donors)


def _insert_household_keys(db: Database, donors: Relation) -> None:
    db.execute(t"insert into staged.kept_homes by name from outreach.household_keys({donors})")
