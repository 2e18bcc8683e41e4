"""Campaign selection, against a pandas script with the same rules."""

from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.donor_list import write_donor_list
from benchmarks.timing import Timing, compare_timings, copy_workspace, time_command, time_peer_script
from scoring import Workspace

MAX_SHARED_ADDRESS_COUNT = 50_000


def benchmark_select(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    donors = pd.read_csv(write_donor_list(directory / "donors.csv", row_count, seed), dtype="str")
    _compare_selection(directory / "usual", donors, repeats, "")
    shared_count = min(MAX_SHARED_ADDRESS_COUNT, row_count // 4)
    title_suffix = f", of whom {shared_count:,} share one address and {shared_count:,} have none"
    donors.loc[: shared_count - 1, ["address", "city", "postal_code"]] = ["1 Crowded Street", "Madeup", "00001"]
    donors.loc[shared_count : 2 * shared_count - 1, "address"] = None
    _compare_selection(directory / "crowded", donors, repeats, title_suffix)


def _compare_selection(directory: Path, donors: pd.DataFrame, repeats: int, title_suffix: str) -> None:
    letter_count, workspace, peer_database = len(donors) // 10, directory / "workspace", directory / "peer.duckdb"
    scored = Workspace.create(directory / "scored")
    scored.import_list(donors)
    scored.score()
    with duckdb.connect(directory / "scored" / "warehouse.duckdb") as connection:
        connection.execute(
            f"attach '{peer_database}' as peer; create table peer.donors as select donor_id, full_name, address, city, "
            "postal_code, is_deceased, is_opted_out, score from clean.donors left join scores.latest using (donor_id)"
        )

    def time_selection() -> Timing:
        copy_workspace(directory / "scored", workspace)
        return time_command(workspace, "select", "spring", "--letters", letter_count)

    candidates = {
        "`select`": time_selection,
        "pandas script": lambda: time_peer_script("select_script", peer_database, letter_count),
    }
    compare_timings(f"Select {letter_count:,} letters from {len(donors):,} donors{title_suffix}", candidates, repeats)
    with duckdb.connect(workspace / "warehouse.duckdb", read_only=True) as connection:
        connection.execute(f"attach '{peer_database}' as peer")
        difference_query = "select donor_id, step from outreach.decisions except from peer.main.decisions"
        if connection.sql(difference_query).fetchall():
            raise SystemExit("The pandas script reached other decisions.")
    other_commands = {
        "`export`": lambda: time_command(workspace, "export", "spring", directory / "mail.csv"),
        "`why`": lambda: time_command(workspace, "why", "D00000007"),
    }
    compare_timings("Commands with no peer, on that campaign", other_commands, repeats, has_peers=False)
