"""Storing and loading a model's predictor. Loading a scorecard imports no estimator library."""

from collections.abc import Sequence
from zipfile import BadZipFile

from scoring.errors import AlmonerError
from scoring.models.scorecard import Scorecard
from scoring.models.spec import SCORECARD, Feature, Predictor
from scoring.storage import Database
from scoring.training.registry import Model
from scoring.training.scorecard_storage import load_scorecard, store_scorecard
lazy from scoring.models.calibrated_model import deserialize_model, serialize_model


def store_predictor(db: Database, model_id: str, predictor: Predictor, features: Sequence[Feature]) -> None:
    if isinstance(predictor, Scorecard):
        store_scorecard(db, model_id, predictor, features)
        return
    db.execute(
        "insert into models.estimators values ($model_id, $estimator)",
        model_id=model_id,
        estimator=serialize_model(predictor),
    )


def load_predictor(db: Database, model: Model) -> Predictor:
    if model.recipe.family == SCORECARD:
        return load_scorecard(db, model.model_id, model.features)
    try:
        return deserialize_model(
            db.fetch_value("select estimator from models.estimators where model_id = $id", id=model.model_id)
        )
    except (BadZipFile, KeyError, TypeError, ValueError) as error:
        raise AlmonerError(
            f"The stored model {model.model_id} is damaged or contains an untrusted type, so it was not "
            "loaded. Restore warehouse.duckdb from a backup, or run `almoner promote scorecard`."
        ) from error
