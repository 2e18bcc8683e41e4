"""Spark refits the model that 0.2.0 promoted."""

from tests.spark.test_spark import pytestmark, spark  # noqa: F401

from .erased_people import RETAINED_RECORDS, build_list
from .test_released_workspace import EXPECTED_SCORES


def test_promoted_model_is_refitted_for_spark(spark, unloadable_workspace):  # noqa: F811
    donors = spark.createDataFrame(build_list(retained=RETAINED_RECORDS))
    scores = unloadable_workspace.predict_spark(donors).toArrow().to_pandas()
    assert scores.sort_values("ID")["score"].tolist() == EXPECTED_SCORES
