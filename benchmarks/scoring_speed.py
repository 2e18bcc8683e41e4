"""Loading, scoring and training, against the scripts and libraries that do the same."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.data import FEATURES, generate_people, load_census_file
from benchmarks.donor_list import DEFAULT_COLUMN_COUNT, write_changed_list, write_donor_list
from benchmarks.peer_models import (
    assert_same_scores,
    encode_features,
    load_training_data,
    save_peer_models,
    time_scoring_script,
)
from benchmarks.timing import (
    PEERS_DIRECTORY,
    Timing,
    compare_timings,
    copy_workspace,
    time_call,
    time_command,
    time_peer_script,
    time_process,
)
from scoring import Workspace
from scoring.models.boosting import fit_booster
from scoring.models.scorecard import get_cpu_count
from scoring.models.scorecard_conversion import convert_to_scorecard

FLAML_SECONDS = 60
_DUCKDB_LOAD_SCRIPT = """import duckdb, sys
with duckdb.connect(sys.argv[1]) as db:
    db.execute("create or replace table donors as from read_csv(?, all_varchar = true)", sys.argv[2:])"""


def benchmark_import_and_score(
    directory: Path, row_count: int, repeats: int, seed: int, column_count: int = DEFAULT_COLUMN_COUNT
) -> None:
    """Time `import list` and `score` as whole processes, against the pandas script and the tuned script."""
    csv = write_donor_list(directory / "donors.csv", row_count, seed, column_count=column_count)
    save_peer_models(directory, Workspace.create(directory / "trained").train())
    workspace, peer_database = directory / "workspace", directory / "tuned_script.duckdb"

    def time_import_and_score() -> Timing:
        copy_workspace(directory / "trained", workspace)
        return time_command(workspace, "import", "list", csv) + time_command(workspace, "score")

    candidates = {
        "`import list`, then `score`": time_import_and_score,
        "pandas script": lambda: time_scoring_script("pandas_script", directory, csv),
        "tuned script": lambda: time_scoring_script("tuned_script", directory, csv),
    }
    compare_timings(f"Load and score {row_count:,} rows of {column_count} columns", candidates, repeats)
    assert_same_scores(workspace, directory, csv)

    copy_workspace(directory / "trained", directory / "imported")
    Workspace(directory / "imported").import_list(csv)

    def time_scoring() -> Timing:
        copy_workspace(directory / "imported", workspace)
        return time_command(workspace, "score")

    candidates = {
        "`score`": time_scoring,
        "tuned script": lambda: time_peer_script("tuned_script", directory, peer_database),
    }
    compare_timings(f"Score {row_count:,} imported rows", candidates, repeats)
    changed = write_changed_list(csv, directory / "changed.csv")
    import_candidates = {
        "`import list`": lambda: _time_import(directory / "trained", directory / "new", csv),
        "`import list`, 1% changed": lambda: _time_import(directory / "imported", directory / "new", changed),
        "DuckDB alone, storing the file as text": lambda: time_process(
            sys.executable, "-c", _DUCKDB_LOAD_SCRIPT, directory / "bare", csv
        ),
    }
    compare_timings(f"Import {row_count:,} rows", import_candidates, repeats, has_peers=False)


def benchmark_prediction(
    directory: Path, row_count: int, repeats: int, seed: int, catboost_python: Path | None = None
) -> None:
    """Time each predictor on encoded rows, in its fastest memory layout, on all cores."""
    model = Workspace.create(directory / "trained").train()
    train, labels = load_training_data(model.features)
    booster = fit_booster(train, labels, model.features, model.settings["trees"], model.recipe.seed)
    booster.set_param("nthread", get_cpu_count())
    scorecard = convert_to_scorecard(booster, model.features, train)

    by_row = np.ascontiguousarray(encode_features(generate_people(row_count, seed), model.features))
    by_column = np.asfortranarray(by_row)
    np.testing.assert_allclose(scorecard.predict(list(by_column.T)), booster.inplace_predict(by_row), atol=1e-5)
    candidates = {
        "scorecard": lambda: time_call(lambda: scorecard.predict(list(by_column.T))),
        "XGBoost, the same trees": lambda: time_call(lambda: booster.inplace_predict(by_row)),
    }
    if catboost_python:
        for name, array in {"train": train, "labels": labels, "rows": by_column}.items():
            np.save(directory / f"{name}.npy", array)
        command = catboost_python, PEERS_DIRECTORY / "catboost_script.py", directory
        candidates["CatBoost, defaults"] = lambda: Timing(float(time_process(*command).output))
    else:
        print("\nCatBoost is not timed, since --catboost-python was not given.")
    compare_timings(f"Predict {row_count:,} rows in memory", candidates, repeats)


def benchmark_training(directory: Path, _row_count: int, repeats: int, _seed: int) -> None:
    """Time `train` on adult.data, against FLAML's search."""
    Workspace.create(directory / "new")
    files = [directory / "train.parquet", directory / "test.parquet"]
    for name, path in zip(("adult.data", "adult.test"), files, strict=True):
        load_census_file(name)[[*FEATURES, "is_high_income"]].to_parquet(path)

    def time_training() -> Timing:
        copy_workspace(directory / "new", directory / "workspace")
        return time_command(directory / "workspace", "train")

    flaml_timing = time_peer_script("flaml_script", *files, FLAML_SECONDS)
    compare_timings(
        "Train on adult.data",
        {"`train`": time_training, f"FLAML, {FLAML_SECONDS} s, run once": lambda: flaml_timing},
        repeats,
    )
    auc = Workspace(directory / "workspace").status()["model"]["auc"]
    print(f"\nAUC on adult.test: Almoner {auc:.4f}, FLAML {float(flaml_timing.output.split()[-1]):.4f}")


def _time_import(workspace: Path, copy: Path, csv: Path) -> Timing:
    copy_workspace(workspace, copy)
    return time_command(copy, "import", "list", csv)
