"""Computes a list's eligibility once, for the campaign, monitoring and report steps that read it."""

from dataclasses import dataclass

from msgspec import Struct

from scoring.lists.lookup import get_current_list
from scoring.lists.population import compute_population_key
from scoring.storage import Database, Relation, Row, compute_fingerprint, load_query
from scoring.storage.records import ScoringRecord


class DraftSummary(Struct, frozen=True):
    """The totals of the recommended mailing. The four counts are named as in monitoring.nights."""

    donors: int
    suppressed: int
    eligible: int
    letters: int
    bases: list[str]
    """The distinct values of `basis` among the list's donors."""
    has_predicted_amounts: bool


@dataclass(frozen=True)
class Eligibility:
    """One list's eligibility. The temporary tables are valid until the next call of `materialize_eligibility`."""

    list_name: str
    donors: Relation
    """The list's rows of outreach.apply_exclusions, after household deduplication."""
    totals: Relation
    """The sums of `donors` by step, basis, is_recommended and score band."""
    summary: DraftSummary


def materialize_eligibility(db: Database, list_name: str, cost_per_letter: float | None = None) -> Eligibility:
    """Apply the exclusion rules to a list. If `cost_per_letter` is None, the setting of that name applies."""
    donors, totals = Relation("donor_eligibility"), Relation("eligibility_totals")
    db.execute_script(
        load_query("outreach/materialize_eligibility"),
        list_name=list_name,
        cost_per_letter=cost_per_letter,
        eligibility=donors,
        totals=totals,
    )
    summary = db.fetch_one(DraftSummary, load_query("outreach/draft_summary"), totals=totals)
    return Eligibility(list_name, donors, totals, summary)


def fetch_draft_waterfall(db: Database, eligibility: Eligibility) -> list[Row]:
    """Return the `step`, `meaning` and `removed` count of each step that excludes any donor."""
    return db.fetch_rows(load_query("outreach/draft_waterfall"), totals=eligibility.totals)


def compute_result_key(db: Database, eligibility: Eligibility, scoring: ScoringRecord) -> str:
    """Return a fingerprint of the list's file, the population, the models and the recommended donors.

    It is stored in monitoring.nights, so a change to its layout sends each list's email again.
    """
    source = get_current_list(db, eligibility.list_name)
    inputs: list[object] = [source.sha256, compute_population_key(db), scoring.model_id]
    if scoring.results_model_id:
        inputs += [scoring.results_model_id, scoring.cost_per_letter]
    return compute_fingerprint(inputs, db.fetch_rows(load_query("outreach/draft_digest"), totals=eligibility.totals))
