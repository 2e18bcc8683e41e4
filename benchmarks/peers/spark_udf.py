"""XGBoost in a pandas UDF, as a competent Spark user would write it, with the same trees as Almoner.

The booster is broadcast and loaded once a task, on one thread, and is given plain codes through inplace_predict.
It does no cleaning, validation or model selection.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import xgboost
from pyspark.sql import DataFrame, functions


def score_with_udf(rows: DataFrame, trees: bytes, vocabularies: dict, threshold: float, model_id: str) -> DataFrame:
    broadcast = rows.sparkSession.sparkContext.broadcast(trees)

    @functions.pandas_udf("float")
    def score_batches(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.Series]:
        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(broadcast.value))
        dtypes = [values and pd.CategoricalDtype(values) for values in vocabularies.values()]
        for columns in batches:
            matrix = np.empty((len(columns[0]), len(columns)), np.float32)
            for column_index, (column, dtype) in enumerate(zip(columns, dtypes, strict=True)):
                if dtype:
                    codes, distinct = column.factorize()
                    column = dtype.categories.get_indexer(distinct).take(codes)
                matrix[:, column_index] = column
            yield pd.Series(booster.inplace_predict(matrix))

    return _add_output_columns(
        rows.select("donor_id", score_batches(*vocabularies).alias("score")), threshold, model_id
    )


def score_randomly(rows: DataFrame, columns: list[str], threshold: float, model_id: str) -> DataFrame:
    """Return random scores through mapInArrow: the lower bound for any scorer that sends the columns to Python."""

    def score_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        random = np.random.default_rng()
        for batch in batches:
            yield batch.select(["donor_id"]).append_column("score", pa.array(random.random(len(batch), np.float32)))

    scores = rows.select("donor_id", *columns).mapInArrow(score_batches, "donor_id string, score float")
    return _add_output_columns(scores, threshold, model_id)


def _add_output_columns(scores: DataFrame, threshold: float, model_id: str) -> DataFrame:
    return scores.withColumns(
        {
            "is_recommended": functions.col("score") >= functions.lit(threshold).cast("float"),
            "unscored_reason": functions.lit(None).cast("string"),
            "basis": functions.lit("census"),
            "model_id": functions.lit(model_id),
        }
    )
