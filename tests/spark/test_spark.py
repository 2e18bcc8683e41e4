"""Scoring on a real cluster of two workers."""

import datetime
import gc
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from scoring import AlmonerError
from tests.conftest import copy_workspace
from tests.e2e.test_docs import extract_code_blocks
from tests.frames import ERASED_IDS, FRAME, RECOMMENDED_IDS, UNPROFILED_IDS, create_workspace_with_suppressions

pytest.importorskip("pyspark", reason="the spark extra is not installed")
pytestmark = [
    pytest.mark.skipif(not (shutil.which("java") or "JAVA_HOME" in os.environ), reason="Java is not installed"),
    pytest.mark.filterwarnings("ignore:In the column", "ignore:PySpark does not yet fully support pandas"),
    # PySpark leaves the sockets that deliver its results to the garbage collector.
    pytest.mark.filterwarnings("ignore:.*<socket:pytest.PytestUnraisableExceptionWarning"),
]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from benchmarks.cluster import start_local_cluster

    # The optimising compiler would take longer than these few rows do.
    with start_local_cluster(
        tmp_path_factory.mktemp("spark"), 600, "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    ) as session:
        yield session
    gc.collect()  # While the warning about its sockets is still ignored.


def create_partitioned_frame(spark, frame, partitions):
    """Return `frame` as a Spark DataFrame of strings, with adjacent rows in different partitions."""
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    schema = ", ".join(f"`{name}` string" for name in frame.columns)
    return spark.createDataFrame(cells, schema).repartition(partitions)


def test_cluster_has_two_executors_on_loopback(spark):
    executors = spark.sparkContext._jsc.sc().getExecutorMemoryStatus().keys().mkString(" ").split()
    assert len(executors) == 3  # The driver is one.
    assert {executor.rpartition(":")[0] for executor in executors} <= {"127.0.0.1", "localhost"}
    assert spark.sparkContext.uiWebUrl is None


def test_scores_equal_local_scores_for_any_partitioning(spark, scored_workspace):
    donors = pd.read_csv(scored_workspace.path / "exports" / "made-up-donors.csv", dtype={"postal_code": "str"})
    expected = scored_workspace.sql("select donor_id, score, is_recommended, basis, model_id from scores.latest")
    rows = spark.createDataFrame(donors)
    for partitioned in (rows.coalesce(1), rows.repartition(5, "occupation")):
        scores = scored_workspace.predict_spark(partitioned).toArrow().to_pandas()
        assert sorted(scores[expected.columns].values.tolist()) == sorted(expected.values.tolist())


def test_suppressions_and_date_order_apply_across_partitions(spark, trained_workspace, tmp_path):
    workspace = create_workspace_with_suppressions(trained_workspace, tmp_path)
    expected = workspace.predict(FRAME).assign(**{"Donor ID": FRAME["Donor ID"]})
    scores = workspace.predict_spark(create_partitioned_frame(spark, FRAME, 4))
    workspace.path.rename(tmp_path / "renamed")
    actual = scores.toArrow().to_pandas()
    assert list(actual["Donor ID"][actual["is_recommended"]]) == RECOMMENDED_IDS
    assert set(actual["Donor ID"][actual["score"].isna()]) == set(UNPROFILED_IDS)
    expected = expected[~expected["Donor ID"].isin(ERASED_IDS)][actual.columns]
    pd.testing.assert_frame_equal(*(frame.sort_values("Donor ID", ignore_index=True) for frame in (actual, expected)))


def test_any_header_and_type_passes_through(spark, trained_workspace):
    birth_date = datetime.datetime(1975, 4, 3)  # noqa: DTZ001
    schema = "`donor.id` long, `Date of birth` timestamp, `Solicit codes` array<string>"
    rows = spark.createDataFrame(
        [(1, birth_date, []), (2, birth_date, ["Gala", "Do not mail"]), (3, birth_date, None)], schema
    )
    scores = trained_workspace.predict_spark(rows, keep=rows.columns)
    assert scores.dtypes[:3] == rows.dtypes
    actual = sorted((row[0], row[1], row["is_recommended"]) for row in scores.collect())
    assert actual == [(1, birth_date, True), (2, birth_date, False), (3, birth_date, True)]


def test_invalid_input_is_rejected_before_anything_is_written(spark, trained_workspace, tmp_path):
    ambiguous_dates = create_partitioned_frame(spark, FRAME[["DOB"]].head(3), 2)
    with pytest.raises(AlmonerError, match=r'"DOB", 03/04/1975 could have the day or the month first. Set locale'):
        trained_workspace.score_spark(ambiguous_dates, tmp_path / "scores")
    with pytest.raises(AlmonerError, match="it has no rows"):
        trained_workspace.score_spark(ambiguous_dates.limit(0), tmp_path / "scores")
    assert list(tmp_path.iterdir()) == []


def test_score_spark_overwrites_only_score_tables(spark, trained_workspace, run_cli, tmp_path):
    source, target = tmp_path / "people.parquet", tmp_path / "scores"
    pd.DataFrame({"id": [1, 2], "age": [50, 20]}).to_parquet(source)
    for _ in range(2):
        assert "Scored 2 of 2 rows" in run_cli(trained_workspace, "score-spark", source, target).output
    assert pd.read_parquet(target).sort_values("id")["is_recommended"].tolist() == [True, False]
    (target / "thesis.txt").write_text("Chapter 1")
    spark.range(1).write.saveAsTable("gifts")
    for other_target in (target, tmp_path, "gifts"):
        assert (
            "is not Almoner's scores, so it was left alone"
            in run_cli(trained_workspace, "score-spark", source, other_target).output
        )
    assert (target / "thesis.txt").exists()
    result = run_cli(trained_workspace, "score-spark", "nowhere", "scores")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "`nowhere` cannot be found" in result.output


def test_documentation_example_runs(spark, trained_workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_workspace(trained_workspace, Path("charity"))
    spark.createDataFrame([(1, 50, "MA"), (2, 20, "TX")], "id long, age int, state string").write.saveAsTable(
        "national"
    )
    exec("".join(extract_code_blocks("docs/spark.md", "python")), {})
    assert [row["id"] for row in spark.table("national_scores").where("is_recommended").collect()] == [1]
