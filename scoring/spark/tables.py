"""Reading and writing Spark tables and Parquet, and translating Spark's errors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike, fspath

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession

from scoring.compact_repr import add_compact_repr
from scoring.dataframes.scoring_plan import RESULT_COLUMNS
from scoring.errors import AlmonerError
from scoring.spark.partitions import score_rows
from scoring.storage import Progress, WorkspacePaths

TableLocation = str | PathLike[str]
"""A table's name or, if it is a path object, has a slash or ends in .parquet, a path."""


@add_compact_repr
@dataclass(frozen=True)
class SparkSummary:
    target: TableLocation
    model_id: str
    columns: list[tuple[str, str]]
    """Each mapped header, with the name of its column."""
    session: SparkSession = field(repr=False)

    def counts(self) -> dict[str, int]:
        """Read `target`, and return its counts of all, scored and recommended rows."""
        counts = "count(*) as rows", "count(score) as scored", "count_if(is_recommended) as recommended"
        return dict(_read_location(self.session, self.target).selectExpr(*counts).collect()[0].asDict())


@contextmanager
def translate_spark_errors() -> Iterator[None]:
    """Raise Spark's errors as AlmonerError, without their stack traces, which remain in `__cause__`."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if "No module named 'scoring'" in str(error):
            raise AlmonerError(
                "Spark's executors lack Almoner. Install it in the Python that PYSPARK_PYTHON names."
            ) from error
        raise AlmonerError(f"Spark stopped: {_extract_error_message(error)}") from error


def read_table(source: DataFrame | TableLocation) -> tuple[DataFrame, str]:
    """Return `source` as a DataFrame, and its label for messages."""
    if isinstance(source, str | PathLike):
        return _read_location(SparkSession.builder.getOrCreate(), source), fspath(source)
    if not isinstance(source, DataFrame):
        raise AlmonerError(
            "source must be a Spark DataFrame, a table name or a Parquet path; "
            f"got {type(source).__name__}. For pandas, use predict."
        )
    if source.isStreaming:
        raise AlmonerError("A streaming DataFrame cannot be scored, because model selection reads all rows.")
    return source, "DataFrame"


def write_scores(
    paths: WorkspacePaths,
    progress: Progress,
    source: DataFrame | TableLocation,
    target: TableLocation,
    list_name: str,
    keep: Sequence[str] | None,
) -> SparkSummary:
    rows, label = read_table(source)
    if label == fspath(target):
        raise AlmonerError(f"The scores would replace their source, {label}. Name another target.")
    _require_replaceable_target(rows.sparkSession, target)
    scores, plan = score_rows(paths, progress, rows, label, list_name, keep)
    progress("Writing the scores", None)
    writer = scores.write.mode("overwrite")
    if _is_path(target):
        writer.parquet(fspath(target))
    else:
        writer.saveAsTable(fspath(target))
    return SparkSummary(target, plan.model.model_id, plan.columns, rows.sparkSession)


def _is_path(location: TableLocation) -> bool:
    return not isinstance(location, str) or "/" in location or location.endswith(".parquet")


def _read_location(spark: SparkSession, location: TableLocation) -> DataFrame:
    return spark.read.parquet(fspath(location)) if _is_path(location) else spark.table(fspath(location))


def _require_replaceable_target(spark: SparkSession, target: TableLocation) -> None:
    """Raise unless `target` is absent or holds Almoner's scores, because overwrite mode deletes its contents."""
    if not _is_path(target) and not spark.catalog.tableExists(fspath(target)):
        return
    try:
        existing_rows = _read_location(spark, target)
        is_score_table = tuple(existing_rows.columns[-len(RESULT_COLUMNS) :]) == RESULT_COLUMNS
        if _is_path(target):  # Spark infers a directory's schema from a single file.
            is_score_table &= all(file.rpartition("/")[2].startswith("part-") for file in existing_rows.inputFiles())
    except (PySparkException, Py4JJavaError) as error:
        is_score_table = isinstance(error, AnalysisException) and error.getCondition() == "PATH_NOT_FOUND"
    if not is_score_table:
        raise AlmonerError(f"{fspath(target)} exists and is not Almoner's scores, so it was left alone. Name another.")


def _extract_error_message(error: Exception) -> str:
    lines = str(error.java_exception if isinstance(error, Py4JJavaError) else error).strip().splitlines()
    return lines[-1] if any(line.startswith("Traceback") for line in lines) else lines[0]
