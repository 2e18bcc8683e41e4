"""Latency for analysts: models.score, a large query result, and command start-up."""

import sys
from pathlib import Path

from benchmarks.donor_list import write_donor_list
from benchmarks.timing import Timing, compare_timings, copy_workspace, time_command, time_process
from scoring import Workspace

_DUCKDB_QUERY_SCRIPT = """import duckdb, sys
with duckdb.connect(sys.argv[1], read_only=True) as copy:
    copy.execute("set enable_progress_bar = false")
    print(copy.execute(sys.argv[2]).fetchall())"""
_SCORE_QUERY = "create temp table scores as select list_name, donor_id, score from models.score('clean.donors')"
_ALL_DONORS_QUERY = "select * exclude (other_columns) from clean.donors"


def benchmark_sql(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    """Time models.score against `almoner score`, and `almoner sql` against DuckDB's COPY."""
    imported, workspace_path, csv = (
        Workspace.create(directory / "imported"),
        directory / "workspace",
        directory / "everyone.csv",
    )
    imported.import_list(write_donor_list(directory / "donors.csv", row_count, seed))
    imported.train("main")

    def time_scoring() -> Timing:
        copy_workspace(imported.path, workspace_path)
        return time_command(workspace_path, "score")

    def time_duckdb_query(statement: str) -> Timing:
        return time_process(
            sys.executable, "-c", _DUCKDB_QUERY_SCRIPT, workspace_path / "published" / "latest.duckdb", statement
        )

    candidates = {
        "`score`": time_scoring,
        "`models.score`, into a table, in plain DuckDB": lambda: time_duckdb_query(_SCORE_QUERY),
    }
    compare_timings(f"Score {row_count:,} imported rows", candidates, repeats)
    matches = Workspace(workspace_path).sql(
        "select count(*) as donors from models.score('clean.donors') as called "
        "join scores.predictions using (list_name, donor_id) where abs(called.score - predictions.score) < 1e-5"
    )
    if matches["donors"][0] != row_count:
        raise SystemExit("models.score gave other scores.")

    command = [sys.executable, "-m", "scoring", "-w", workspace_path, "sql", _ALL_DONORS_QUERY, "--format", "csv"]
    candidates = {
        "`sql --format csv`": lambda: time_process("sh", "-c", 'exec "$@" > "$0"', csv, *command),
        "DuckDB's `copy`": lambda: time_duckdb_query(f"copy ({_ALL_DONORS_QUERY}) to '{csv}'"),
    }
    compare_timings(f"Write {row_count:,} cleaned donors as CSV", candidates, repeats)


def benchmark_startup(directory: Path, _row_count: int, repeats: int, seed: int) -> None:
    """Time the commands that do almost no work, against importing DuckDB."""
    workspace = Workspace.create(directory / "workspace")
    workspace.import_list(write_donor_list(directory / "donors.csv", 50_000, seed))
    workspace.score()
    candidates = {
        '`python -c "import duckdb"`': lambda: time_process(sys.executable, "-c", "import duckdb"),
        "`--help`": lambda: time_command(workspace.path, "--help"),
        "`status`": lambda: time_command(workspace.path, "status"),
        '`sql "select 1"`': lambda: time_command(workspace.path, "sql", "select 1"),
        "`publish`, the fixed cost of any change": lambda: time_command(workspace.path, "publish"),
    }
    compare_timings("Start-up, as times the first row's", candidates, 4 * repeats)
