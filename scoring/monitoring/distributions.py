"""Records a scored list's feature and score distributions, which monitoring.drift compares."""

from collections.abc import Sequence

from msgspec.structs import asdict

from scoring.lists.lookup import get_current_scoring
from scoring.storage import Database, load_query
from scoring.training.registry import Model


def record_distributions(db: Database, list_name: str, donor_count: int, ranking_models: Sequence[Model]) -> None:
    scoring = get_current_scoring(db, list_name)
    db.execute_script(load_query("monitoring/record_distributions"), donor_count=donor_count, **asdict(scoring))
    for model in ranking_models:
        query_name = (
            "record_linear_score_distribution" if model.is_population_model else "record_log_score_distribution"
        )
        keys = {"list_name": list_name, "scoring_id": scoring.scoring_id}
        db.execute(load_query(f"monitoring/{query_name}"), target=model.target, basis=model.basis, **keys)
