"""Matches suppressions to donors. Matches are stored, so only changed donors and new suppressions are compared."""

from functools import cache

import msgspec
from nicknames import name_triplets

from scoring.storage import Run, load_query
from scoring.storage.statements import Relation


def match_all_donors(run: Run, *, since_run_id: int) -> None:
    """Match every suppression by id, and those recorded in `since_run_id` or later by name and address."""
    if not _has_suppressions(run):
        return
    candidates = run.db.materialize("id_candidates", load_query("identity/similar_id_candidates"))
    no_donors = run.db.materialize("no_donors", t"from {candidates} limit 0")
    _match_by_id(run, candidates)
    _match_by_name(run, no_donors, since_run_id=since_run_id)
    run.db.drop_temp_tables(candidates, no_donors)
    _delete_unprofiled_scores(run)


def match_changed_donors(run: Run, changed_donors: Relation) -> None:
    """Match every suppression to `changed_donors`, and this run's suppressions to every donor by name and address."""
    if not _has_suppressions(run):
        return
    _match_by_id(run, changed_donors)
    _match_by_name(run, changed_donors, since_run_id=run.run_id)
    _delete_unprofiled_scores(run)


def _has_suppressions(run: Run) -> bool:
    return bool(run.db.fetch_value("select count(*) from outreach.suppressions"))


def _match_by_id(run: Run, donors: Relation) -> None:
    run.progress("Matching suppressions", None)
    _record_matches(run, run.db.materialize("new_matches", load_query("identity/id_matches"), donors=donors), "id")


def _match_by_name(run: Run, changed_donors: Relation, *, since_run_id: int) -> None:
    """Must follow _match_by_id, whose matches add names and addresses to outreach.suppressed_names."""
    db = run.db
    addresses = db.materialize(
        "suppressed_addresses",
        load_query("identity/suppressed_addresses"),
        since_run_id=since_run_id,
        changed_donors=changed_donors,
    )
    if db.fetch_value(t"select count(*) from {addresses}"):
        candidates = db.materialize(
            "address_candidates",
            load_query("identity/address_candidates"),
            suppressed_addresses=addresses,
            since_run_id=since_run_id,
            changed_donors=changed_donors,
        )
        matches = db.materialize(
            "new_matches",
            load_query("identity/name_matches"),
            suppressed_addresses=addresses,
            candidates=candidates,
            nicknames=_encode_nickname_pairs(),
        )
        _record_matches(run, matches, "name and address")
        db.drop_temp_tables(candidates)
    db.drop_temp_tables(addresses)


def _record_matches(run: Run, matches: Relation, matched_by: str) -> None:
    """Store the new rows of the temporary table `matches`, and drop it."""
    run.db.execute(load_query("identity/record_matches"), matches=matches, matched_by=matched_by, run_id=run.run_id)
    run.db.drop_temp_tables(matches)


def _delete_unprofiled_scores(run: Run) -> None:
    run.db.execute_script(load_query("identity/delete_unprofiled_scores"))


@cache
def _encode_nickname_pairs() -> str:
    """Return a JSON array of every pair of a name and its nickname, in both orders."""
    pairs = [(name, nickname) for name, _, nickname in name_triplets()]
    return msgspec.json.encode(pairs + [(nickname, name) for name, nickname in pairs]).decode()
