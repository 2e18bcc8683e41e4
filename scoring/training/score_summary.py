"""The summary that a scoring returns."""

from dataclasses import dataclass, field

from scoring.lists.lookup import get_current_scoring
from scoring.storage import Database, Row, load_query
from scoring.training.registry import Model


@dataclass(frozen=True)
class ScoreSummary:
    list_name: str
    donors: int
    scored: int
    recommended: int
    model: Model
    """The population model or, for a list that has none of its columns, the response model."""
    is_new_model: bool
    by_results: int = 0
    """The number of donors whom the response model scored."""
    verdict: Row = field(default_factory=dict)
    """The list's row of models.verdicts, if it has gifts or results."""


def summarize_scoring(db: Database, list_name: str, model: Model, *, is_new_model: bool) -> ScoreSummary:
    scoring = get_current_scoring(db, list_name)
    counts = db.fetch_row(
        load_query("training/count_scored_donors"),
        list_name=list_name,
        source_id=scoring.source_id,
        threshold=scoring.cut,
    )
    return ScoreSummary(list_name, model=model, is_new_model=is_new_model, **counts)
