"""Erasing a person from the tables, and from the reports and email that name them.

The warehouse file is compacted and earlier published copies are deleted when the write session ends.
"""

from dataclasses import dataclass
from pathlib import Path

from scoring.identity.donors import Donor
from scoring.identity.erased_files import delete_files_mentioning, delete_unredacted_notices
from scoring.lists.staging import get_raw_table_name
from scoring.storage import Database, Run, load_query
from scoring.storage.compaction import ERASED_REASON, load_erasure_key
from scoring.storage.statements import Relation

DIGEST_VERSION = 2
"""The version of outreach.erasure_digests that an erasure stores. Imports check this and every earlier version."""


@dataclass(frozen=True)
class Erasure:
    records: list[Donor]
    """The donor, and their duplicates: the same name and address on any list."""
    exported_campaigns: list[str]
    """The campaigns whose exported mail files include this person. Those files are outside the workspace."""
    files_deleted: list[Path]


@dataclass(frozen=True)
class _ErasedIdentity:
    """An id and name of the erased person. One from a suppression file can lack any field."""

    list_name: str | None
    donor_id: str | None
    full_name: str | None


def erase_donor(run: Run, donor: Donor) -> Erasure:
    """Delete `donor` and their duplicates, and store the digests that exclude them from later imports."""
    db = run.db
    run.progress("Erasing", None)
    run.paths.compaction_flag.touch(0o600)
    erased = _materialize_erased_identities(run, donor)
    db.execute(load_query("identity/record_erasure"), erased=erased, run_id=run.run_id)
    identities = db.fetch_records(
        _ErasedIdentity, t"select distinct list_name, donor_id, full_name from {erased} order by all"
    )
    exported_campaigns = db.fetch_column(load_query("identity/campaigns_with_erased_donors"), erased=erased)
    _delete_list_rows(db, erased)
    db.execute_script(load_query("identity/delete_erased"), erased=erased)
    db.execute_script(load_query("identity/delete_erased_responses"), erased=erased)
    donors = (Donor(row.list_name, row.donor_id) for row in identities if row.list_name and row.donor_id)
    identifiers = [text for row in identities for text in (row.full_name, row.donor_id) if text]
    return Erasure(
        records=list(dict.fromkeys(donors)),
        exported_campaigns=exported_campaigns,
        files_deleted=[*delete_files_mentioning(run.paths, identifiers), *delete_unredacted_notices(run)],
    )


def _materialize_erased_identities(run: Run, donor: Donor) -> Relation:
    """Return a table of the stored identities of `donor` and their duplicates, with one row per digest."""
    db = run.db
    identities = db.materialize("stored_identities", load_query("identity/stored_identities"), **vars(donor))
    digests = db.materialize(
        "identity_digests",
        "from outreach.erasure_digests($identities, $secret) where digest_version = $version",
        identities=identities,
        secret=load_erasure_key(db, run.paths),
        version=DIGEST_VERSION,
    )
    return db.materialize("erased_identities", load_query("identity/erased_identities"), digests=digests, **vars(donor))


def _delete_list_rows(db: Database, erased: Relation) -> None:
    """Replace the rows of `erased` in every current list with rejects that have no cells."""
    lines = db.materialize("erased_list_lines", load_query("identity/erased_list_lines"), erased=erased)
    db.execute_script(load_query("identity/reject_erased_lines"), lines=lines, reason=ERASED_REASON)
    for source_id in db.fetch_column(t"select distinct source_id from {lines}"):
        raw_table = get_raw_table_name(source_id)
        is_erased = t"_line in (select line from {lines} where source_id = {source_id})"
        rows = db.materialize("erased_raw_rows", t"select * exclude (_line) from {raw_table} where {is_erased}")
        cell_counts = db.materialize("erased_cell_counts", load_query("identity/erased_cell_counts"), erased_rows=rows)
        for counts_table in (Relation("raw.value_counts"), Relation("staged.readings")):
            db.execute_script(
                load_query("identity/subtract_erased_cells"),
                counts_table=counts_table,
                cell_counts=cell_counts,
                source_id=source_id,
            )
        db.execute(t"delete from {raw_table} where {is_erased}")
        db.execute(load_query("identity/update_coverage"), source_id=source_id)
