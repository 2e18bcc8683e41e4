"""Merges the classified rows of a gift export into giving.ledger."""

from dataclasses import dataclass

from scoring.storage import Database, Relation, load_query


@dataclass(frozen=True)
class LedgerMerge:
    """The temporary relations that describe a merge."""

    incoming_gifts: Relation
    """Every gift of the export, with split gifts combined."""
    inserted_gifts: Relation
    """The incoming gifts that matched no ledger entry."""
    updated_gifts: Relation
    refund_matches: Relation
    intermediate_tables: tuple[Relation, ...]
    """Tables that the caller drops once it has read the other relations."""


def merge_gifts(
    db: Database,
    list_name: str,
    gift_rows: Relation,
    exchange_rates: Relation,
    *,
    amounts_are_parts: bool,
    ids_are_comparable: bool,
) -> LedgerMerge:
    """Insert the new gifts, update the changed ones, and apply refunds and exchange rates to the list's ledger.

    With `amounts_are_parts`, rows that share a gift id hold its parts even if their amounts are equal. Unless
    `ids_are_comparable`, gifts with different ids may still be the same gift.
    """
    incoming_gifts = _combine_split_gifts(db, gift_rows, amounts_are_parts=amounts_are_parts)
    # Most of a nightly export equals the ledger. Only the candidates, which differ, are matched row by row.
    db.execute(load_query("giving/create_gift_hash_macro"))
    changed_hashes = db.materialize(
        "changed_gift_hashes",
        load_query("giving/changed_gift_hashes"),
        incoming_gifts=incoming_gifts,
        list_name=list_name,
    )
    incoming_candidates = db.materialize(
        "incoming_gift_candidates",
        load_query("giving/incoming_gift_candidates"),
        incoming_gifts=incoming_gifts,
        changed_hashes=changed_hashes,
    )
    stored_candidates = db.materialize(
        "stored_gift_candidates",
        load_query("giving/stored_gift_candidates"),
        changed_hashes=changed_hashes,
        list_name=list_name,
    )
    matches, inserted_gifts = _match_gifts(
        db, incoming_candidates, stored_candidates, ids_are_comparable=ids_are_comparable
    )
    matched_gifts = db.materialize(
        "matched_gifts",
        t"select incoming.*, matches.entry from {incoming_candidates} as incoming "
        t"join {matches} as matches using (line)",
    )
    updated_gifts = db.materialize(
        "updated_gifts",
        load_query("giving/updated_gifts"),
        matched_gifts=matched_gifts,
        stored_candidates=stored_candidates,
    )
    db.execute_script(
        load_query("giving/store_gifts"),
        inserted_gifts=inserted_gifts,
        updated_gifts=updated_gifts,
        list_name=list_name,
    )
    refund_matches = db.materialize("refund_matches", load_query("giving/match_refunds"), list_name=list_name)
    db.execute_script(load_query("giving/apply_refunds"), refund_matches=refund_matches, list_name=list_name)
    db.execute(load_query("giving/apply_exchange_rates"), exchange_rates=exchange_rates, list_name=list_name)
    intermediate_tables = (incoming_candidates, stored_candidates, matched_gifts)
    return LedgerMerge(incoming_gifts, inserted_gifts, updated_gifts, refund_matches, intermediate_tables)


def _combine_split_gifts(db: Database, gift_rows: Relation, *, amounts_are_parts: bool) -> Relation:
    """Return a view with one row per gift, refund or void gift."""
    ledger_rows = db.create_temp_view("gift_ledger_rows", load_query("giving/ledger_rows"), gift_rows=gift_rows)
    repeated_ids = db.materialize(
        "repeated_gift_ids",
        t"select gift_id from {ledger_rows} where gift_id is not null group by gift_id having count(*) > 1",
    )
    relations = {"ledger_rows": ledger_rows, "repeated_ids": repeated_ids}
    combined_gifts = db.materialize(
        "combined_gifts", load_query("giving/merge_split_gifts"), amounts_are_parts=amounts_are_parts, **relations
    )
    return db.create_temp_view(
        "incoming_gifts", load_query("giving/incoming_gifts"), combined_gifts=combined_gifts, **relations
    )


def _match_gifts(
    db: Database, incoming: Relation, stored: Relation, *, ids_are_comparable: bool
) -> tuple[Relation, Relation]:
    """Return a table that pairs `incoming.line` with `stored.entry`, and a view of the unmatched incoming gifts."""
    matches = db.materialize("gift_matches", "select null::bigint as line, null::bigint as entry limit 0")
    unmatched_incoming = db.create_temp_view(
        "unmatched_incoming_gifts", t"from {incoming} anti join {matches} using (line)"
    )
    unmatched_stored = db.create_temp_view("unmatched_stored_gifts", t"from {stored} anti join {matches} using (entry)")
    relations = {"matches": matches, "unmatched_incoming": unmatched_incoming, "unmatched_stored": unmatched_stored}
    db.execute_script(load_query("giving/match_gifts_by_id"), **relations)
    for with_ids in (True, False):
        db.execute(
            load_query("giving/match_gifts_by_occurrence"),
            with_ids=with_ids,
            ids_are_comparable=ids_are_comparable,
            **relations,
        )
    return matches, unmatched_incoming
