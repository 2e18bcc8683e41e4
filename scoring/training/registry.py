"""The model registry: each model's spec, features, provenance and metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec
lazy import xgboost

from scoring.lists.population import compute_population_key, load_population_columns
from scoring.models.spec import SCORECARD, Feature, ModelSpec
from scoring.release import VERSION
from scoring.storage import Database, Row, Run, Sql, compute_fingerprint


@dataclass(frozen=True)
class Model:
    """A stored model of one target."""

    model_id: str
    target: str
    basis: str
    is_population_model: bool
    """False for a model of a list's own history. It has no `cut` or `figures`: see models.model_selections."""
    recipe: ModelSpec
    features: list[Feature]
    settings: dict[str, Any]
    cut: float
    figures: dict[str, Row]
    """Rows of models.leaderboard, by split: train, cv and test."""
    would_help: list[Row]
    """Rows of models.missing_columns, by descending `auc_gain`."""
    protected_left_out: list[str]

    @property
    def gives_reasons(self) -> bool:
        """True for a scorecard, the only family whose log-odds are an exact sum of per-feature contributions."""
        return self.recipe.family == SCORECARD


def find_model(db: Database, spec: ModelSpec) -> str | None:
    """Return the id of the newest model of the current population that satisfies `spec`, or None."""
    candidates = db.fetch_rows(
        "from models.models where population_key = $key order by run_id desc", key=compute_population_key(db)
    )
    return next((str(row["model_id"]) for row in candidates if _satisfies_spec(row, spec)), None)


def is_compatible(db: Database, model_id: str, spec: ModelSpec) -> bool:
    """Return True if the model satisfies `spec` and its features have the current population's column kinds."""
    is_numeric = {column.name: column.kind == "number" for column in load_population_columns(db)}
    row = db.fetch_row("from models.models where model_id = $model_id", model_id=model_id)
    features = load_model(db, model_id).features
    return _satisfies_spec(row, spec) and all(
        is_numeric[feature.name] == (feature.vocabulary is None) for feature in features
    )


def _satisfies_spec(row: Row, spec: ModelSpec) -> bool:
    """Return True if the row of models.models is compatible with `spec` and can be loaded.

    A scorecard is stored as numbers, which any release can read. Other families are serialized by their library, so
    they are refitted when a library version changes.
    """
    return msgspec.json.decode(row["recipe"], type=ModelSpec).is_compatible_with(spec) and (
        spec.family == SCORECARD or msgspec.json.decode(row["library_versions"]) == get_library_versions()
    )


def load_model(db: Database, model_id: str) -> Model:
    def fetch_model_rows(relation: str, order: str) -> list[Row]:
        return db.fetch_rows(t"from models.{relation:identifier} where model_id = {model_id} order by {Sql(order)}")

    features = [
        Feature(row["column_name"], None if row["vocabulary"] is None else tuple(row["vocabulary"]))
        for row in fetch_model_rows("features", "position")
    ]
    for row in fetch_model_rows("results_models", "run_id"):
        spec = ModelSpec(SCORECARD, {feature.name: 0 for feature in features}, 1, row["seed"])
        settings = msgspec.json.decode(row["settings"])
        return Model(model_id, row["target"], row["basis"], False, spec, features, settings, 0, {}, [], [])
    [row] = fetch_model_rows("models", "run_id")
    spec = msgspec.json.decode(row["recipe"], type=ModelSpec)
    protected = [column.name for column in load_population_columns(db) if column.is_protected]
    return Model(
        model_id=model_id,
        target=row["target"],
        basis=row["basis"],
        is_population_model=True,
        recipe=spec,
        features=features,
        settings=msgspec.json.decode(row["settings"]),
        cut=row["cut"],
        figures={metrics["split"]: metrics for metrics in fetch_model_rows("leaderboard", "split")},
        would_help=fetch_model_rows("missing_columns", "auc_gain desc, column_name"),
        protected_left_out=[name for name in protected if name not in spec.blank_shares],
    )


def compute_model_id(db: Database, spec: ModelSpec) -> str:
    """Return an id derived from the inputs of the fit, which is deterministic."""
    return f"{spec.family}-{compute_fingerprint(spec, compute_population_key(db), get_library_versions())[:8]}"


def is_stored(db: Database, model_id: str) -> bool:
    return bool(db.fetch_value("select count(*) from models.models where model_id = $model_id", model_id=model_id))


def store_model(
    run: Run,
    model_id: str,
    spec: ModelSpec,
    features: list[Feature],
    settings: dict[str, Any],
    threshold: float,
    metrics: dict[str, dict[str, float]],
    *,
    target: str,
    basis: str,
) -> None:
    db = run.db
    sources_select = (
        "select kind, source, sha256 from raw.sources where is_current and list_name is null order by source_id"
    )
    model = {
        "family": spec.family,
        "run_id": run.run_id,
        "population_key": compute_population_key(db),
        "recipe": spec,
        "settings": settings,
        "cut": threshold,
        "seed": spec.seed,
        "library_versions": get_library_versions(),
        "input_hashes": db.fetch_rows(sources_select),
    }
    db.insert_rows("models.models", [model], model_id=model_id, target=target, basis=basis)
    store_features(db, model_id, features, spec.blank_shares)
    store_metrics(db, model_id, metrics)


def store_features(db: Database, model_id: str, features: Sequence[Feature], mask_fractions: dict[str, float]) -> None:
    columns = [
        {
            "position": index,
            "column_name": feature.name,
            "vocabulary": feature.vocabulary,
            "blank_share": mask_fractions.get(feature.name, 0),
        }
        for index, feature in enumerate(features)
    ]
    db.insert_rows("models.features", columns, model_id=model_id)


def store_metrics(db: Database, model_id: str, metrics: dict[str, dict[str, float]]) -> None:
    db.insert_rows("models.evaluations", [{"split": split, **row} for split, row in metrics.items()], model_id=model_id)


def get_library_versions() -> dict[str, str]:
    versions = {name: version(name) for name in ("duckdb", "numpy", "scikit-learn", "skops")}
    return {"almoner": VERSION, "xgboost": xgboost.__version__, **versions}
