"""The nightly pipeline, against scripts that only load and score."""

from functools import partial
from pathlib import Path

from benchmarks.donor_list import DEFAULT_COLUMN_COUNT, write_changed_list, write_donor_list
from benchmarks.peer_models import assert_same_scores, save_peer_models, time_scoring_script
from benchmarks.timing import Timing, compare_timings, copy_workspace, time_command
from scoring import Workspace

SMALL_ROW_COUNT = 50_000


def benchmark_nightly(
    directory: Path, row_count: int, repeats: int, seed: int, column_count: int = DEFAULT_COLUMN_COUNT
) -> None:
    trained, workspace = Workspace.create(directory / "trained"), directory / "workspace"
    save_peer_models(directory, trained.train())
    (trained.path / "almoner.toml").write_text('[lists.main]\nsource = "donors.csv"\n')

    def time_nightly_run(initial_workspace: Path, export: Path) -> Timing:
        copy_workspace(initial_workspace, workspace)
        (workspace / "donors.csv").unlink(missing_ok=True)
        (workspace / "donors.csv").symlink_to(export)
        return time_command(workspace, "nightly")

    first_export = write_donor_list(directory / "first.csv", row_count, seed, column_count=column_count)
    changed_export = write_changed_list(first_export, directory / "later.csv")
    time_nightly_run(trained.path, first_export)
    copy_workspace(workspace, directory / "used")
    candidates = {
        "A later night, 1% changed": partial(time_nightly_run, directory / "used", changed_export),
        "A later night, nothing changed": partial(time_nightly_run, directory / "used", first_export),
        "The first night": partial(time_nightly_run, trained.path, changed_export),
        "pandas script": partial(time_scoring_script, "pandas_script", directory, changed_export),
        "tuned script": partial(time_scoring_script, "tuned_script", directory, changed_export),
    }
    compare_timings(f"`nightly` on {row_count:,} donors, {column_count} columns", candidates, repeats)
    time_nightly_run(directory / "used", changed_export)
    assert_same_scores(workspace, directory, changed_export)


def benchmark_small_nightly(directory: Path, _row_count: int, repeats: int, seed: int) -> None:
    benchmark_nightly(directory, SMALL_ROW_COUNT, 2 * repeats, seed)
