"""The models that the peers score with, trained on the same census."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import xgboost

from benchmarks.data import load_census_file
from benchmarks.timing import Timing, time_peer_script
from scoring.models.boosting import build_dmatrix, fit_booster
from scoring.models.spec import Feature
from scoring.training.registry import Model


def encode_features(frame: pd.DataFrame, features: list[Feature]) -> np.ndarray:
    columns = [
        pd.Categorical(frame[feature.name], feature.vocabulary).codes if feature.vocabulary else frame[feature.name]
        for feature in features
    ]
    return np.column_stack(columns).astype(np.float32)


def load_training_data(features: list[Feature]) -> tuple[np.ndarray, np.ndarray]:
    census = load_census_file("adult.data")
    return encode_features(census, features), census["is_high_income"].to_numpy()


def save_peer_models(directory: Path, model: Model) -> None:
    rows, labels = load_training_data(model.features)
    fit_booster(rows, labels, model.features, model.settings["trees"], model.recipe.seed).save_model(
        directory / "shallow.ubj"
    )
    deep_booster = xgboost.train({"objective": "binary:logistic"}, build_dmatrix(rows, model.features, labels), 100)
    deep_booster.save_model(directory / "deep.ubj")
    (directory / "vocabularies.json").write_text(
        json.dumps({feature.name: feature.vocabulary for feature in model.features})
    )


def time_scoring_script(name: str, directory: Path, csv: Path) -> Timing:
    """Time the peer script `name` as it loads and scores `csv` into a new database, NAME.duckdb."""
    database = directory / f"{name}.duckdb"
    database.unlink(missing_ok=True)
    return time_peer_script(name, directory, database, csv)


def assert_same_scores(workspace: Path, directory: Path, csv: Path) -> None:
    """Exit unless each script scored exactly the unflagged donors of `csv`, and the tuned one matches Almoner."""
    with duckdb.connect(workspace / "warehouse.duckdb", read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.execute(
            "create temp table expected as select donor_id, predictions.score from read_csv(?, all_varchar = true) "
            "left join scores.predictions using (donor_id) where do_not_mail is null and deceased is null",
            [str(csv)],
        )
        # The pandas script has other trees, so only its set of donors is compared.
        for name, tolerance in {"pandas_script": 1, "tuned_script": 1e-5}.items():
            connection.execute(f"attach '{directory / name}.duckdb' as {name}")
            [(mismatch_count,)] = connection.execute(
                f"select count(*) from expected full join {name}.main.scores as actual using (donor_id) "
                "where coalesce(abs(expected.score - actual.score) >= ?, true)",
                [tolerance],
            ).fetchall()
            if mismatch_count:
                raise SystemExit(f"{mismatch_count:,} donors or scores of {name} differ from Almoner's.")
