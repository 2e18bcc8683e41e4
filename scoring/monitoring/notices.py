"""Builds the notices that the nightly email lists under "Needs a decision"."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from scoring.formatting import format_count_noun, format_list
from scoring.outreach.ranking_models import load_ranking_models
from scoring.settings import expand_variables
from scoring.storage import Database, Run, load_query
from scoring.storage.records import ScoringRecord

# This many days after its export, a campaign is assumed to be mailed, and its letters can no longer be pulled.
PULL_WINDOW_DAYS = 14
# Many charities export their gifts weekly.
MIN_STALE_GIFT_DAYS = 8


class _ProblemCounts(Struct, frozen=True):
    rejected_count: int
    unclear_count: int
    pulled_count: int


class _ColumnDrift(Struct, frozen=True):
    column_name: str
    against: str


def build_data_notices(run: Run, scoring: ScoringRecord) -> Iterator[str]:
    """Yield a notice each for letters to pull, unclear opt-outs and rejected rows."""
    counts = run.db.fetch_one(
        _ProblemCounts,
        load_query("monitoring/nightly_problem_counts"),
        source_id=scoring.source_id,
        list_name=scoring.list_name,
        today=run.today,
        pull_window_days=PULL_WINDOW_DAYS,
    )
    if counts.pulled_count:
        yield (
            f"{format_count_noun(counts.pulled_count, 'person', 'people')} in a mailing at the printer must no longer "
            "be mailed. Export the campaign again, and send the mail house its pull list."
        )
    if counts.unclear_count:
        yield (
            f"{format_count_noun(counts.unclear_count, 'donor')} got no letter over an unclear opt-out or date. "
            "Correct it in the CRM, then lift the opt-out of any who may be mailed."
        )
    if counts.rejected_count:
        yield (
            f"{format_count_noun(counts.rejected_count, 'row')} of the export could not be read, so got no letter. "
            "Correct the export."
        )


def build_stale_gift_notices(run: Run, list_name: str) -> Iterator[str]:
    """Yield a notice if the gift export is stale. It cannot cause a letter to an opted-out donor, so is no error."""
    gift_source, max_age_days = run.settings.get_list_settings(list_name).gifts, run.settings.nightly.stale_after_days
    if gift_source and max_age_days and (path := run.paths.root / expand_variables(gift_source)).is_file():
        modified_date = datetime.fromtimestamp(path.stat().st_mtime).astimezone().date()
        if (run.today - modified_date).days >= max(max_age_days, MIN_STALE_GIFT_DAYS):
            yield (
                f"The gift export {path.name} was last written on {modified_date.day} {modified_date:%B %Y}, so later "
                "gifts are missing from scores, asks and campaign results. Check the job that writes it."
            )


def build_drift_notices(db: Database, scoring: ScoringRecord, *, is_first_night: bool) -> Iterator[str]:
    """Yield a notice for large drift since the previous scoring, and one for drift from the population.

    Donors always differ from the population, so the latter is reported only on the first night, and only for scores.
    """
    query = "from monitoring.drift where scoring_id = $id and is_large order by psi desc"
    drifts = db.fetch_records(_ColumnDrift, query, id=scoring.scoring_id)
    if titles := dict.fromkeys(
        drift.column_name.replace("_", " ") for drift in drifts if drift.against == "last night"
    ):
        yield f"The list changed sharply overnight in {format_list(titles)}. Check the export before you mail."
    if (
        is_first_night
        and _ColumnDrift("score", "population") in drifts
        and all(model.is_population_model for model in load_ranking_models(db, scoring))
    ):
        yield "Your donors are very unlike the people the model learned from. Trust the order over the forecast."


def build_retraining_notices(run: Run, scoring: ScoringRecord) -> Iterator[str]:
    """Yield a notice if a model that this run trained did not replace the model in use."""
    query = "select count(*) from models.challenges where run_id = $run_id and champion_id = $id and not is_replaced"
    if run.db.fetch_value(query, run_id=run.run_id, id=scoring.model_id):
        yield "A model trained on the new census data did worse, so the earlier one stays in use. Check that data."
