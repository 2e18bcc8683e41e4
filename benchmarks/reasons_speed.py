"""Every donor's top three reasons, against XGBoost's SHAP values on the same trees."""

import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import xgboost

from benchmarks.data import generate_people
from benchmarks.donor_list import write_donor_list
from benchmarks.peer_models import encode_features, load_training_data, save_peer_models
from benchmarks.timing import compare_timings, time_call, time_command, time_peer_script, time_process
from scoring import Workspace
from scoring.models.boosting import build_dmatrix
from scoring.models.reasons import Explainer
from scoring.models.scorecard import get_cpu_count
from scoring.models.scorecard_conversion import convert_to_scorecard

_TOP_REASONS_SCRIPT = "import sys, scoring; scoring.Workspace(sys.argv[1]).top_reasons()"


def benchmark_reasons(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    """Time the reasons as whole processes and in memory. SHAP is slow and varies little, so it is timed once."""
    csv, workspace_path, peer_database = (
        write_donor_list(directory / "donors.csv", row_count, seed),
        directory / "workspace",
        directory / "peer.duckdb",
    )
    workspace = Workspace.create(workspace_path)
    workspace.import_list(csv)
    model = workspace.score().model
    save_peer_models(directory, model)
    with duckdb.connect(peer_database) as connection:
        connection.execute("create table donors as from read_csv(?)", [str(csv)])

    shap_timing = time_peer_script("shap_script", directory, peer_database, directory / "shap.parquet")
    candidates = {
        "`Workspace.top_reasons`": lambda: time_process(sys.executable, "-c", _TOP_REASONS_SCRIPT, workspace_path),
        "`write-back --reasons`, ranked, to Parquet": lambda: time_command(
            workspace_path, "write-back", directory / "scores.parquet", "--reasons"
        ),
        "XGBoost SHAP script, run once": lambda: shap_timing,
    }
    compare_timings(f"Top three reasons for {row_count:,} donors, as whole processes", candidates, repeats)
    merged = workspace.top_reasons().merge(pd.read_parquet(directory / "shap.parquet"), on="donor_id")
    # SHAP averages over the trees' paths, and the scorecard over columns taken as independent.
    print(f"\nThe strongest reason is the same for {(merged.column_1_x.astype(str) == merged.column_1_y).mean():.1%}.")

    booster = xgboost.Booster({"nthread": get_cpu_count()}, model_file=directory / "shallow.ubj")
    scorecard = convert_to_scorecard(booster, model.features, load_training_data(model.features)[0])
    encoded = encode_features(generate_people(row_count, seed), model.features)
    columns, matrix = list(np.asfortranarray(encoded).T), build_dmatrix(encoded, model.features)
    shap_timing = time_call(
        lambda: np.argsort(-np.abs(booster.predict(matrix, pred_contribs=True)[:, :-1]), axis=1)[:, :3]
    )
    candidates = {
        "scorecard, building its tables too": lambda: time_call(
            lambda: Explainer(scorecard).find_strongest_columns(columns, 3)
        ),
        "XGBoost SHAP, run once": lambda: shap_timing,
    }
    compare_timings(f"Top three reasons for {row_count:,} rows in memory", candidates, repeats)
