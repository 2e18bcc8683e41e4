"""Run benchmarks, and print their tables in Markdown."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import (
    format_speed,
    giving,
    insight_speed,
    night_speed,
    quality,
    reasons_speed,
    response_model_speed,
    scoring_speed,
    select_speed,
    sql_speed,
    tour,
    year,
)
from benchmarks.donor_list import WIDE_COLUMN_COUNT

SCALING_ROW_COUNTS = (10_000, 2_000_000, 20_000_000)
DEFAULT_ROW_COUNTS = (2_000_000,)
WIDE_ROW_COUNTS = (500_000,)

# Each suite's function and default row counts. A suite with one row count ignores it or holds its data in memory.
SUITES = {
    "processes": (scoring_speed.benchmark_import_and_score, SCALING_ROW_COUNTS),
    "wide-processes": (
        partial(scoring_speed.benchmark_import_and_score, column_count=WIDE_COLUMN_COUNT),
        WIDE_ROW_COUNTS,
    ),
    "formats": (format_speed.compare_formats, DEFAULT_ROW_COUNTS),
    "night": (night_speed.benchmark_nightly, SCALING_ROW_COUNTS),
    "wide-night": (partial(night_speed.benchmark_nightly, column_count=WIDE_COLUMN_COUNT), WIDE_ROW_COUNTS),
    "small-night": (night_speed.benchmark_small_nightly, DEFAULT_ROW_COUNTS),
    "tour": (tour.benchmark_all_operations, SCALING_ROW_COUNTS),
    "start": (sql_speed.benchmark_startup, DEFAULT_ROW_COUNTS),
    "sql": (sql_speed.benchmark_sql, DEFAULT_ROW_COUNTS),
    "select": (select_speed.benchmark_select, DEFAULT_ROW_COUNTS),
    "reasons": (reasons_speed.benchmark_reasons, DEFAULT_ROW_COUNTS),
    "response-model": (response_model_speed.benchmark_response_model, WIDE_ROW_COUNTS),
    "memory": (scoring_speed.benchmark_prediction, DEFAULT_ROW_COUNTS),
    "insight": (insight_speed.benchmark_insight, DEFAULT_ROW_COUNTS),
    "features": (giving.benchmark_giving_features, (10_000_000,)),
    "training": (scoring_speed.benchmark_training, DEFAULT_ROW_COUNTS),
    "quality": (quality.measure_scorecard_quality, DEFAULT_ROW_COUNTS),
    "year": (year.measure_workspace_growth, DEFAULT_ROW_COUNTS),
}
if find_spec("pyspark"):
    from benchmarks import spark_speed

    SUITES["spark"] = (spark_speed.benchmark_spark, DEFAULT_ROW_COUNTS)


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--rows", type=int, multiple=True, help="May be repeated. [default: each suite's own]")
@click.option("--repeats", default=5, show_default=True)
@click.option("--seed", default=1, show_default=True, help="The random seed of the generated data.")
@click.option(
    "--catboost-python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The interpreter of an environment that has CatBoost, a peer in the memory suite.",
)
def main(suites: tuple[str, ...], rows: tuple[int, ...], repeats: int, seed: int, catboost_python: Path | None) -> None:
    """Time Almoner against its peers. Run it on an idle machine. The default is every suite."""
    for name in suites or SUITES:
        suite, default_row_counts = SUITES[name]
        if name == "memory":
            suite = partial(suite, catboost_python=catboost_python)
        for row_count in rows or default_row_counts:
            with TemporaryDirectory() as directory:
                suite(Path(directory), row_count, repeats, seed)


main()
