"""Import time by file format: the same rows in each format, against a plain LF file."""

from functools import partial
from pathlib import Path

import duckdb

from benchmarks.donor_list import write_donor_list
from benchmarks.timing import Timing, copy_workspace, print_timings, time_command
from scoring import Workspace


def compare_formats(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    """Every file has the same notes. They are on one line unless the format's name says multi-line."""
    write_list = partial(write_donor_list, row_count=row_count, seed=seed, line_ending="\n", has_multiline_notes=False)
    lf_path = write_list(directory / "lf.csv")
    bad_row_path = lf_path.copy(directory / "bad-row.csv")
    # The last line is the worst position for a loader that restarts on an error.
    with bad_row_path.open("ab") as file:
        file.write(b"too,short\n")
    paths = {
        "LF": lf_path,
        "CRLF (target 1.1)": write_list(directory / "crlf.csv", line_ending="\r\n"),
        "Multi-line cells (target 1.3)": write_list(directory / "multi-line.csv", has_multiline_notes=True),
        "One bad row (target 2)": bad_row_path,
        "CRLF and multi-line cells, the default list": write_donor_list(directory / "default.csv", row_count, seed),
    }
    trained, workspace = Workspace.create(directory / "trained"), directory / "workspace"
    trained.train()

    import_timings: dict[str, list[Timing]] = {name: [] for name in paths}
    total_timings: dict[str, list[Timing]] = {name: [] for name in paths}
    digests = set()
    for _ in range(repeats):
        for name, path in paths.items():
            copy_workspace(trained.path, workspace)
            import_timing = time_command(workspace, "import", "list", path)
            import_timings[name].append(import_timing)
            total_timings[name].append(import_timing + time_command(workspace, "score"))
            digests.add(_compute_digest(workspace))
            if len(digests) > 1:
                raise SystemExit(f"{path.name} gave other donors, scores or opt-outs than {lf_path.name}.")
    print_timings(f"`import list`, {row_count:,} rows", import_timings, "Times LF")
    print_timings(f"`import list`, then `score`, {row_count:,} rows", total_timings, "Times LF")


def _compute_digest(workspace: Path) -> tuple[int, int]:
    with duckdb.connect(workspace / "warehouse.duckdb", read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        [digest] = connection.sql(
            "select count(*), sum(hash(donor_id, full_name, score, is_mailable)) from scores.scored_donors"
        ).fetchall()
    return digest
