"""Scoring Parquet on Spark, against XGBoost in a pandas UDF and against the single-machine commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import duckdb
import pandas as pd

from benchmarks.cluster import WORKER_COUNT, start_local_cluster
from benchmarks.donor_list import write_donor_list
from benchmarks.peer_models import load_training_data
from benchmarks.peers.spark_udf import score_randomly, score_with_udf
from benchmarks.timing import Timing, compare_timings, copy_workspace, time_call, time_command
from scoring import Workspace
from scoring.models.boosting import fit_booster
from scoring.storage.memory import INCREMENTAL_ROWS_PER_MB

# Spark is for lists that are larger than the other suites'.
SCALE_FACTOR = 5
FILE_ROWS = 1_000_000
WARM_UP_COUNT = 2
MEMORY_GB, NIGHT_HOURS = 16, 8
ALMONER_LABEL = "`score_spark`"


def benchmark_spark(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    workspace = Workspace.create(directory / "trained")
    threshold, rates = workspace.train().cut, {}
    sources = {
        size: _write_parquet(directory / f"donors-{size}", size, seed, "* exclude (do_not_mail, deceased)")
        for size in (SCALE_FACTOR * row_count, row_count)
    }
    with start_local_cluster(directory, 2048) as session:
        candidates_by_size = {size: _build_candidates(session, workspace, source) for size, source in sources.items()}
        # The first runs start Python in the executors, and the JVM goes on compiling for a few more.
        for candidate in [*candidates_by_size[row_count].values()] * WARM_UP_COUNT:
            candidate()
        for size, candidates in candidates_by_size.items():
            rates[f"Spark, {size:,} rows with no opt-out column"] = _compare_with_udf(candidates, size, repeats)
            _assert_same_scores(directory, size, threshold)

        flagged_path = directory / "marked.parquet"
        pd.read_parquet(_write_parquet(directory / "marked", row_count, seed, "*")).to_parquet(
            flagged_path, row_group_size=100_000
        )
        timings = [
            time_call(lambda: workspace.score_spark(flagged_path, directory / "ours")) for _ in range(repeats + 1)
        ][1:]
        rates[f"Spark, {row_count:,} rows with 4% opted out or dead"] = row_count / median(
            timing.seconds for timing in timings
        )

    def time_single_machine() -> Timing:
        copy_workspace(workspace.path, directory / "workspace")
        steps = [("import", "list", flagged_path), ("score",), ("write-back", directory / "scores.parquet")]
        return sum((time_command(directory / "workspace", *step) for step in steps), Timing(0))

    timings = [time_single_machine() for _ in range(repeats)]
    single_machine_rate = row_count / median(timing.seconds for timing in timings)
    rates["`import list`, `score` and `write-back`, on those rows"] = single_machine_rate
    print(f"\nThroughput, on {WORKER_COUNT} cores\n\n| | Rows a second | Rows an hour |\n|---|--:|--:|")
    for name, rate in rates.items():
        print(f"| {name} | {rate:,.0f} | {round(rate * 3600, -6):,.0f} |")
    warehouse_bytes = (directory / "workspace" / "warehouse.duckdb").stat().st_size
    print(
        f"\nOne machine took {max(timing.peak_mb for timing in timings):,.0f} MB of memory at its peak. "
        "For each million rows, the warehouse and each published copy take "
        f"{warehouse_bytes / 2**20 / row_count * 1e6:,.0f} MB of disk."
    )
    max_row_count = min(round(single_machine_rate * NIGHT_HOURS * 3600), INCREMENTAL_ROWS_PER_MB * MEMORY_GB * 1000)
    print(
        f"With {MEMORY_GB} GB for DuckDB and a night of {NIGHT_HOURS} hours, it is enough for "
        f"{max_row_count:,} rows, which would take {max_row_count / single_machine_rate / 60:,.0f} minutes, "
        f"and {warehouse_bytes / 2**30 / row_count * max_row_count:,.0f} GB of disk for each copy."
    )


def _write_parquet(parquet: Path, row_count: int, seed: int, select_list: str) -> Path:
    csv = write_donor_list(parquet.with_suffix(".csv"), row_count, seed)
    duckdb.execute(
        f"copy (select {select_list} from read_csv($csv, types = {{'postal_code': 'varchar'}})) to '{parquet}' "
        f"(format parquet, row_group_size {FILE_ROWS // 10}, row_groups_per_file 10)",
        {"csv": str(csv)},
    )
    csv.unlink()
    return parquet


def _build_candidates(session: object, workspace: Workspace, source: Path) -> dict[str, Callable[[], Timing]]:
    model = workspace.train()
    trees = fit_booster(*load_training_data(model.features), model.features, model.settings["trees"], model.recipe.seed)
    vocabularies = {feature.name: feature.vocabulary for feature in model.features}

    def write_scores(target: str, scorer: Callable, *arguments: object) -> None:
        scores = scorer(session.read.parquet(str(source)), *arguments, model.cut, model.model_id)
        scores.write.mode("overwrite").parquet(str(source.parent / target))

    scorers = {
        ALMONER_LABEL: partial(workspace.score_spark, source, source.parent / "ours"),
        "XGBoost in a pandas UDF": partial(
            write_scores, "theirs", score_with_udf, bytes(trees.save_raw()), vocabularies
        ),
        "`mapInArrow` with no cleaning or scoring": partial(write_scores, "floor", score_randomly, list(vocabularies)),
    }
    return {name: partial(time_call, scorer) for name, scorer in scorers.items()}


def _compare_with_udf(candidates: dict[str, Callable[[], Timing]], row_count: int, repeats: int) -> float:
    """Compare the timings, and return Almoner's throughput in rows per second."""
    timings = []

    def time_almoner() -> Timing:
        timings.append(candidates[ALMONER_LABEL]())
        return timings[-1]

    compare_timings(
        f"Score {row_count:,} rows of Parquet into Parquet, on Spark",
        candidates | {ALMONER_LABEL: time_almoner},
        repeats,
    )
    return row_count / median(timing.seconds for timing in timings)


def _assert_same_scores(directory: Path, row_count: int, threshold: float) -> None:
    [(match_count,)] = duckdb.sql(
        f"select count(*) from '{directory}/ours/*.parquet' as ours join '{directory}/theirs/*.parquet' as theirs "
        "using (donor_id, basis, model_id) where abs(ours.score - theirs.score) < 1e-5 "
        f"and (ours.is_recommended = theirs.is_recommended or abs(ours.score - {threshold}) < 1e-5)"
    ).fetchall()
    if match_count != row_count:
        raise SystemExit(f"Only {match_count:,} of {row_count:,} scores agree with the UDF's.")
