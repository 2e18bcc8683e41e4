"""The insight views against the same metrics from pandas and SciPy, and ID3 on the census."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import generate_people
from benchmarks.peers.insight_script import Metrics, compute_metrics
from benchmarks.timing import compare_timings, time_call, time_command
from scoring import Workspace
from scoring.lists.population_counts import materialize_population_counts
from scoring.lists.staging import refresh_staging_views
from scoring.storage import Database

# For each view, a query that returns key columns and then one metric, keyed as in the peer script.
_METRIC_QUERIES = {
    "entropy": "select column_name, bits from insight.entropy",
    "conditional_entropy": "select column_name, bits from insight.conditional_entropy",
    "information_gain": "select column_name, split_kind, gain from insight.information_gain",
    "summary": """
        select column_name, unnest(['count', 'mean', 'std', 'min', '25%', '50%', '75%', 'max']) as statistic, unnest([
            people - not_recorded, mean, standard_deviation, minimum, lower_quartile, median, upper_quartile, maximum
        ]) from insight.summary where kind = 'number'""",
    "distributions": """
        select column_name, transform, unnest(['skewness', 'mean', 'variance']) as moment,
            unnest([skewness, mean, variance]) from insight.distributions""",
    "histograms": "select column_name, transform, bin, people from insight.histograms",
    "associations": "select column_x, column_y, measure, value from insight.associations",
    "redundant_pairs": "select keep_column, drop_column, bits_lost from insight.redundant_pairs",
}


def benchmark_insight(directory: Path, row_count: int, repeats: int, seed: int) -> None:
    """Time every insight view, including the value counts that an import computes. The peer reads typed Parquet."""
    workspace, parquet = Workspace.create(directory / "workspace"), directory / "people.parquet"
    tree_options = {
        "`tree`": (),
        "`tree`, median splits, no limits": ("--max-depth", 0, "--min-leaf", 1, "--with-protected"),
        "`tree`, best splits, no limits": ("--max-depth", 0, "--min-leaf", 1, "--with-protected", "--splits", "best"),
    }
    commands = {
        name: lambda options=options: time_command(workspace.path, "tree", *options)
        for name, options in tree_options.items()
    }
    compare_timings("ID3 on adult.data", commands, repeats, has_peers=False)

    population = generate_people(row_count, seed).drop(columns="fnlwgt")
    text_columns = list(population.select_dtypes("str"))
    population.astype(dict.fromkeys(text_columns, "category")).to_parquet(parquet)
    workspace.import_census(parquet, replace=True)
    with Database(workspace.path / "warehouse.duckdb") as db:
        views = db.fetch_column("select view_name from duckdb_views() where schema_name = 'insight'")

        def read_views() -> None:
            for view in views:
                db.fetch_arrow(t"from insight.{view:identifier}")

        def count_and_read_views() -> None:
            db.execute("delete from staged.kept")
            materialize_population_counts(db)
            refresh_staging_views(db)
            read_views()

        candidates = {
            f"counting, then all {len(views)} views": lambda: time_call(count_and_read_views),
            "pandas and SciPy": lambda: time_call(lambda: compute_metrics(pd.read_parquet(parquet))),
            "the views again, already counted": lambda: time_call(read_views),
        }
        compare_timings(f"Insight into {row_count:,} people", candidates, repeats)
        assert_same_metrics(db, compute_metrics(pd.read_parquet(parquet)))


def assert_same_metrics(db: Database, expected: Metrics) -> None:
    """Assert that the views' metrics equal `expected`, so that the timings compare the same work."""
    for view, select in _METRIC_QUERIES.items():
        actual = {tuple(key): metric for *key, metric in (row.values() for row in db.fetch_rows(select))}
        np.testing.assert_equal(sorted(actual), sorted(expected[view]), err_msg=view)
        pairs = np.array([(metric, expected[view][key]) for key, metric in actual.items()], float).reshape(-1, 2)
        np.testing.assert_allclose(*pairs.T, rtol=1e-7, atol=1e-9, err_msg=f"{view}: {list(actual)}")
