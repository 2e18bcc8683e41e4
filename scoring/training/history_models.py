"""Storage of the models that are trained on a list's own history, and of each target's model selection."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct

from scoring.models.scorecard import GiftModel
from scoring.models.spec import Feature
from scoring.storage import Database, Run, load_query
from scoring.training.registry import get_library_versions, store_features
from scoring.training.scorecard_storage import load_scorecard, store_scorecard


class HistoryModelRecord(Struct, frozen=True, kw_only=True):
    """The columns of models.results_models that describe how a model was trained."""

    model_id: str
    size_model_id: str
    list_name: str
    target: str
    basis: str
    label_source: str = msgspec.field(name="labels")
    validation_description: str = msgspec.field(name="held_out")
    validation_row_count: int = msgspec.field(name="people")
    responder_count: int = msgspec.field(name="responders")
    response_rate: float
    cost_per_letter: float
    scores_new_donors: bool
    """True if the model may score a donor who has no features but other targets' predictions."""
    missing_headers: list[str] = msgspec.field(name="columns_lacking")
    seed: int


class ModelSelection(Struct, frozen=True):
    """The outcome of model selection for one list and target: a row of models.model_selections."""

    model_id: str | None = None
    is_better: bool = False
    """True if the model beat the target's baseline."""
    skip_reason: str | None = None


class HistoryFitResult(Struct, frozen=True):
    record: HistoryModelRecord
    model: GiftModel
    features: Sequence[Feature]
    hyperparameters: Mapping[str, object]
    metrics: Mapping[str, float]
    """Keyed by column of models.results_models."""


def store_history_model(run: Run, result: HistoryFitResult) -> None:
    db, record = run.db, result.record
    db.execute("delete from models.results_models where model_id = $id", id=record.model_id)
    db.insert_rows(
        "models.results_models",
        [msgspec.to_builtins(record) | dict(result.metrics)],
        run_id=run.run_id,
        settings=result.hyperparameters,
        library_versions=get_library_versions(),
    )
    for scorecard_id, scorecard in (
        (record.model_id, result.model.response_scorecard),
        (record.size_model_id, result.model.amount_scorecard),
    ):
        store_features(db, scorecard_id, result.features, {})
        store_scorecard(db, scorecard_id, scorecard, result.features)


def load_model_record(db: Database, model_id: str) -> HistoryModelRecord:
    return db.fetch_one(HistoryModelRecord, "from models.results_models where model_id = $id", id=model_id)


def load_gift_model(db: Database, record: HistoryModelRecord, features: Sequence[Feature]) -> GiftModel:
    return GiftModel(load_scorecard(db, record.model_id, features), load_scorecard(db, record.size_model_id, features))


def has_scorecard(db: Database, model_id: str) -> bool:
    return bool(db.fetch_value("select count(*) from models.base_points where model_id = $id", id=model_id))


def delete_outdated_scorecards(db: Database, list_name: str) -> None:
    """Delete the bins of replaced models, which may derive from someone since erased. Their records remain."""
    outdated_ids = load_query("training/outdated_scorecards")
    for table in ("base_points", "bins", "pairs", "features"):
        db.execute(t"delete from models.{table:identifier} where model_id in ({outdated_ids})", list_name=list_name)


def store_model_selection(
    db: Database, list_name: str, target_name: str, model_id: str | None, skip_reason: str | None = None
) -> ModelSelection:
    """With neither `model_id` nor `skip_reason`, the list has no labels for the target and no row is stored."""
    db.execute(
        "delete from models.results_choices where list_name = $name and target = $target",
        name=list_name,
        target=target_name,
    )
    if not model_id and not skip_reason:
        return ModelSelection()
    row = {"model_id": model_id, "obstacle": skip_reason}
    db.insert_rows("models.results_choices", [row], list_name=list_name, target=target_name)
    return load_model_selection(db, list_name, target_name)


def load_model_selection(db: Database, list_name: str, target_name: str) -> ModelSelection:
    statement = "from models.model_selections where list_name = $name and target = $target"
    return db.fetch_record(ModelSelection, statement, name=list_name, target=target_name) or ModelSelection()


def has_scoring_key(db: Database, list_name: str, key: str) -> bool:
    """Return True if the list's last scoring stored `key`, and no model has been selected for the list since."""
    statement = "select distinct scored_key from models.results_choices where list_name = $name"
    return db.fetch_column(statement, name=list_name) == [key]


def store_scoring_key(db: Database, list_name: str, key: str) -> None:
    db.execute("update models.results_choices set scored_key = $key where list_name = $name", name=list_name, key=key)
