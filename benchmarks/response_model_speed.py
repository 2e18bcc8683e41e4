"""Time and memory of scoring a wide list with a response model trained on a past appeal."""

from pathlib import Path

import duckdb

from benchmarks.timing import compare_timings, time_command
from scoring import Workspace

APPEAL_ROWS = 20_000


def benchmark_response_model(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    for column_count in (50, 150):
        workspace = Workspace.create(directory / f"workspace-{column_count}").path
        appeal, donors = directory / "appeal.csv", directory / "donors.csv"
        _write_simulated_appeal(appeal, APPEAL_ROWS, column_count, seed)
        _write_simulated_appeal(donors, row_count, column_count, seed)
        outcome = ["--responded", "gave", "--amount", "gift"]
        setup_commands = {
            "`import results`": lambda w=workspace, a=appeal, o=outcome: time_command(w, "import", "results", a, *o),
            "`import list`": lambda w=workspace, d=donors: time_command(w, "import", "list", d),
            "`train`": lambda w=workspace: time_command(w, "train", "--list", "main"),
        }
        compare_timings(
            f"{column_count} columns: an appeal of {APPEAL_ROWS:,}, a list of {row_count:,}",
            setup_commands,
            1,
            has_peers=False,
        )
        compare_timings(
            "Scoring that list", {"`score`": lambda w=workspace: time_command(w, "score")}, repeats, has_peers=False
        )


def _write_simulated_appeal(path: Path, row_count: int, column_count: int, seed: int) -> None:
    """Write columns that cycle through counts, currency amounts, counts with nulls, fractions and categories."""
    kinds = ["{} % 40", "'$' || {} % 50000 / 100", "nullif({} % 12, 0)", "{} % 1000 / 1000", "'kind ' || {} % 8"]
    cells = ", ".join(
        f"{kinds[index % 5].format(f'hash(id, {index}, {seed})')} as c{index}" for index in range(column_count)
    )
    outcome = f"hash(id, {seed}) % 400 < c0 as gave, if(gave, round(5 + 20 * c3 + hash(id) % 9), null) as gift"
    duckdb.sql(f"select *, {outcome} from (select id, {cells} from range({row_count}) as ids (id))").write_csv(
        str(path)
    )
