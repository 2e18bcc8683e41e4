"""Loads the models that rank a list's donors."""

from scoring.storage import Database
from scoring.storage.records import ScoringRecord
from scoring.training.registry import Model, load_model


def load_ranking_models(db: Database, scoring: ScoringRecord) -> list[Model]:
    """Return the models that `scoring` used, in ascending precedence. There is at least one."""
    return [load_model(db, model_id) for model_id in (scoring.model_id, scoring.results_model_id) if model_id]
