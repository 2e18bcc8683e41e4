"""Loads one donor's score, eligibility and stored records."""

from dataclasses import dataclass
from typing import Any

from scoring.identity.donors import Donor
from scoring.lists.lookup import has_addresses
from scoring.lists.staging import get_raw_table_name
from scoring.storage import Database, Relation, Row, load_query, render_sql

_DONOR_RELATIONS = (
    "clean.donors",
    "scores.history",
    "scores.secondary_predictions",
    "scores.reasons",
    "scores.inputs",
    "giving.ledger",
    "results.letters",
    "outreach.suppression_matches",
)


@dataclass(frozen=True)
class DonorKeys:
    """A donor's keys in staged.mailing_donors. All are None if the donor is no longer on the list."""

    source_id: int | None = None
    line: int | None = None
    household: int | None = None


@dataclass(frozen=True)
class DonorExplanation:
    """Why a donor is mailed or not. A row is empty where it does not apply."""

    donor: Donor
    details: Row
    score: Row
    unscored_reason: str | None
    standing: Row
    suppressions: list[Row]
    campaigns: list[Row]
    currency: str


def materialize_donor_details(db: Database, donor: Donor) -> tuple[Relation, DonorKeys]:
    """Return a temporary table of the donor's row of clean.donors, and their keys. The table may be empty."""
    query = "from staged.mailing_donors where list_name = $list_name and donor_id = $donor_id"
    keys = db.fetch_record(DonorKeys, query, **vars(donor)) or DonorKeys()
    query = "from clean.donors where list_name = $list_name and line = $line"
    return db.materialize("donor_details", query, list_name=donor.list_name, line=keys.line), keys


def explain_donor(db: Database, donor: Donor, currency: str) -> tuple[DonorExplanation, Relation]:
    """Return the explanation, and the table from `materialize_donor_details`."""
    details, keys = materialize_donor_details(db, donor)
    score = db.fetch_row(load_query("outreach/donor_score"), **vars(donor))
    unscored_rows = [] if score else donor.fetch_rows(db, Relation("scores.unscored"))
    household = keys.household if keys.source_id is not None and has_addresses(db, keys.source_id) else keys.line
    explanation = DonorExplanation(
        donor=donor,
        details=db.fetch_row(t"from {details}"),
        score=score,
        unscored_reason=unscored_rows[0]["reason"] if unscored_rows else None,
        standing=db.fetch_row(load_query("outreach/donor_eligibility"), household=household, **vars(donor)),
        suppressions=db.fetch_rows(load_query("identity/donor_suppressions"), **vars(donor)),
        campaigns=db.fetch_rows(load_query("outreach/donor_campaigns"), **vars(donor)),
        currency=currency,
    )
    return explanation, details


def collect_donor_records(db: Database, donor: Donor) -> dict[str, Any]:
    """Return every stored row about `donor`, keyed by relation, for a subject access request."""
    records = {name: donor.fetch_rows(db, Relation(name)) for name in _DONOR_RELATIONS}
    campaigns = t"(select campaign_id, campaign, list_name from outreach.campaigns)"
    for name in ("outreach.decisions", "outreach.members"):
        subquery = render_sql(t"(from {Relation(name)} join {campaigns} using (campaign_id))")
        records[name] = donor.fetch_rows(db, Relation(subquery))
    records["outreach.suppressions"] = db.fetch_rows(load_query("outreach/suppressions_by_donor_id"), **vars(donor))
    records["raw"] = [
        raw_row
        for row in records["clean.donors"]
        for raw_row in db.fetch_rows(
            load_query("outreach/donor_raw_rows"),
            raw_table=get_raw_table_name(row["source_id"]),
            line=row["line"],
            source_id=row["source_id"],
        )
    ]
    return records
