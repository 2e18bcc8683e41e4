"""Gift import time, giving features against a pandas script, and the lift of a published experiment.

The lift is `python -m benchmarks.giving FILE`, where FILE is Karlan and List's experiment from the R package
experimentdatar, as CSV.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import duckdb
import numpy as np
import pandas as pd

from benchmarks.timing import Timing, compare_timings, copy_workspace, time_command, time_peer_script
from scoring import Workspace

AS_OF = "2025-12-01"
GIFTS_PER_DONOR = 10


def benchmark_giving_features(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    """Time `row_count` made-up gifts over ten years, in date order, with one campaign to 10% of the donors."""
    export_path, workspace, empty_workspace = (
        directory / "gifts.csv",
        directory / "workspace",
        Workspace.create(directory / "empty").path,
    )
    write_gifts(export_path, row_count, seed)

    def time_first_import() -> Timing:
        copy_workspace(empty_workspace, workspace)
        return time_command(workspace, "import", "gifts", export_path)

    def time_incremental_import() -> Timing:
        with export_path.open("a", encoding="utf-8") as file:
            file.write(f"X{export_path.stat().st_size},D00000001,2025-12-31,10,Cash,\n")
        return time_command(workspace, "import", "gifts", export_path)

    imports = {
        "`import gifts`": time_first_import,
        "with one more row": time_incremental_import,
        "unchanged": lambda: time_command(workspace, "import", "gifts", export_path),
    }
    compare_timings(f"Import {row_count:,} gifts", imports, 1, has_peers=False)

    gifts, mailings, warehouse = (
        directory / "gifts.parquet",
        directory / "mailings.parquet",
        workspace / "warehouse.duckdb",
    )
    with duckdb.connect(warehouse) as connection:
        connection.execute(f"""
            set enable_progress_bar = false;
            insert into outreach.campaigns by name select 1 as campaign_id, 'spring' as campaign, 'main' as list_name,
                'spring' as appeal_code, 1 as cost_per_letter, 0 as control_share, '[]' as seed_addresses,
                1 as scoring_id, 1 as run_id, date '2025-03-01' as selected_date, selected_date as exported_date;
            insert into outreach.members by name select 1 as campaign_id, n as household, n as household_rank,
                false as is_control, printf('D%08d', n) as donor_id
            from range(0, {row_count // GIFTS_PER_DONOR}, 10) as t (n);
            copy (select donor_id, gift_date::timestamp as gift_date, amount, appeal_code, is_recurring
                from giving.gifts) to '{gifts}';
            copy (select donor_id, exported_date::timestamp as exported_date
                from outreach.members, outreach.campaigns) to '{mailings}'""")
    output_paths = [directory / "ours.parquet", directory / "theirs.parquet"]
    candidates = {
        "`giving.features`": lambda: time_peer_script("almoner_features", warehouse, AS_OF, output_paths[0]),
        "pandas script": lambda: time_peer_script("features_script", gifts, mailings, AS_OF, output_paths[1]),
    }
    compare_timings(f"Features from {row_count:,} gifts", candidates, repeats)
    actual, expected = (pd.read_parquet(path).set_index("donor_id").sort_index() for path in output_paths)
    pd.testing.assert_frame_equal(
        actual.drop(columns="list_name"), expected, check_dtype=False, check_like=True, atol=1e-6
    )


def write_gifts(path: Path, row_count: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    samples = {
        "donor": (row_count // GIFTS_PER_DONOR * random.random(row_count) ** 1.5).astype(int),
        "day": np.sort(random.integers(0, 3652, row_count, dtype=np.int32)),
        "amount": np.ceil(random.lognormal(3.3, 0.9, row_count) * 2) / 2,
        "kind": random.integers(0, 100, row_count, dtype=np.int8),
    }
    with duckdb.connect() as connection:
        connection.register("samples", pd.DataFrame(samples).reset_index())
        connection.execute(f"""
            set enable_progress_bar = false;
            copy (select 'G' || index as "Gift ID", printf('D%08d', donor) as "Constituent ID",
                date '2016-01-01' + day as "Gift Date", amount as "Gift Amount",
                if(kind < 20, 'Recurring Gift Pay-Cash', 'Cash') as "Gift Type",
                if(kind >= 60, 'A' || day // 90, null) as "Appeal ID" from samples) to '{path}'""")


@click.command()
@click.argument("experiment", type=click.Path(exists=True, path_type=Path))
def print_experiment_lift(experiment: Path) -> None:
    """Print the lift of Karlan and List (2007). Responses were 2.20% with a matching grant and 1.79% without."""
    with (
        TemporaryDirectory() as directory,
        duckdb.connect(Workspace.create(Path(directory, "lift")).path / "warehouse.duckdb") as connection,
    ):
        connection.sql(
            "select 'match' as campaign, treatment = 0 as is_control, out_gavedum = 1 as responded, "
            "coalesce(out_amountgive, 0) as amount from read_csv($path)",
            params={"path": str(experiment)},
        ).create("experiment")
        lift = connection.sql("from giving.lift('experiment')").df().iloc[0]
    print(
        f"Response: {lift.control_response:.3%} of {lift.control_households:,} against "
        f"{lift.mailed_response:.3%} of {lift.mailed_households:,}; lift {lift.response_lift:.3%} "
        f"({lift.response_lift_low:.3%} to {lift.response_lift_high:.3%}).\n"
        f"Per letter: {lift.control_amount:.3f} against {lift.mailed_amount:.3f}; lift {lift.amount_lift:.3f} "
        f"({lift.amount_lift_low:.3f} to {lift.amount_lift_high:.3f})."
    )


if __name__ == "__main__":
    print_experiment_lift()
