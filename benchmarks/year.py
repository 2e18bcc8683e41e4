"""A year of nightly runs with the default retention, to check that the workspace stops growing."""

from datetime import timedelta
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import time_machine

from benchmarks.data import generate_people
from benchmarks.donor_list import write_donor_list
from scoring import Workspace

DONOR_COUNT = 5000
CHANGED_COUNT = 50


def measure_workspace_growth(directory: Path, _row_count: int, _repeats: int, seed: int) -> None:
    """Run 365 nights, changing 1% of the donors before each."""
    workspace = Workspace.create(directory / "workspace")
    (workspace.path / "almoner.toml").write_text(
        '[lists.main]\nsource = "../donors.csv"\n[nightly]\nstale_after_days = 0'
    )
    donors = pd.read_csv(write_donor_list(directory / "donors.csv", DONOR_COUNT, seed), dtype="str")
    details = generate_people(365 * CHANGED_COUNT, seed).astype("str")
    columns = donors.columns.intersection(details.columns)
    random = np.random.default_rng(seed)
    print(f"\n{DONOR_COUNT:,} donors\n")
    print("| Night | Seconds | Warehouse MB | Workspace MB | Scores stored |\n|--:|--:|--:|--:|--:|")
    for night in range(1, 366):
        changed = random.choice(DONOR_COUNT, CHANGED_COUNT, replace=False)
        donors.loc[changed, columns] = details[columns][(night - 1) * CHANGED_COUNT : night * CHANGED_COUNT].to_numpy()
        donors.to_csv(directory / "donors.csv", index=False, lineterminator="\r\n")
        started = perf_counter()
        with time_machine.travel(timedelta(days=night)):
            workspace.nightly()
        if night in (2, 90, 180, 270, 365):
            sizes = {path: path.lstat().st_size / 2**20 for path in workspace.path.rglob("*")}
            seconds, score_count = perf_counter() - started, len(workspace.sql("select 1 from scores.versions"))
            warehouse_mb = sizes[workspace.path / "warehouse.duckdb"]
            print(
                f"| {night} | {seconds:.1f} | {warehouse_mb:.0f} | {sum(sizes.values()):.0f} | {score_count:,} |",
                flush=True,
            )
