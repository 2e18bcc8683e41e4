"""A Spark cluster of two worker processes on this machine, which listens only on loopback."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pyspark
from pyspark.sql import SparkSession

WORKER_COUNT = 2


@contextmanager
def start_local_cluster(directory: Path, heap_mb: int, java_options: str = "") -> Iterator[SparkSession]:
    """Yield a session whose workers each have one core and `heap_mb` of heap. Spark writes only to `directory`."""
    # Workers write their logs under SPARK_HOME, so use a temporary one.
    home = directory / "spark-home"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_DIRS": str(directory / "spark-local"),
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = {
        "spark.master": f"local-cluster[{WORKER_COUNT},1,{heap_mb}]",
        "spark.executor.memory": f"{heap_mb}m",
        "spark.executor.extraJavaOptions": java_options,
        "spark.driver.extraJavaOptions": java_options,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": str(WORKER_COUNT),
        "spark.sql.shuffle.partitions": str(WORKER_COUNT),
        "spark.sql.warehouse.dir": str(directory / "spark-warehouse"),
    }
    with patch.dict(os.environ, environment), SparkSession.builder.config(map=settings).getOrCreate() as spark:
        spark.sparkContext.setLogLevel("ERROR")
        yield spark
