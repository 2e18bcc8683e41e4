"""Scoring a pandas DataFrame as partitions in this process."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from scoring.dataframes.partition_tasks import PartitionEncoder
from scoring.dataframes.partitions import Partition
from scoring.dataframes.scoring_plan import build_scoring_plan
from scoring.readers.headers import LINE, deduplicate_headers
from scoring.readers.typed_sources import read_frame_batches
from scoring.storage import Progress, WorkspacePaths
from scoring.storage.compaction import ERASED_REASON

PARTITION_ROWS = 1_000_000


class LocalPartitionSet:
    label = "DataFrame"

    def __init__(self, frame: pd.DataFrame) -> None:
        rows = pa.concat_tables(read_frame_batches(frame))
        self.headers = deduplicate_headers(rows.column_names)
        self._rows = pa.table([*rows.columns, np.arange(len(frame))], names=[*self.headers, LINE])
        self.partitions: list[Partition] = []

    def encode_partitions(self, encoder: PartitionEncoder) -> pa.Table:
        tables = (self._rows.slice(start, PARTITION_ROWS) for start in range(0, len(self._rows), PARTITION_ROWS))
        self.partitions = list(replace(encoder, passthrough_columns=[LINE])(tables))
        return self.collect_results(lambda partition: partition.cells)

    def collect_results(self, task: Callable[[Partition], pa.Table]) -> pa.Table:
        return pa.concat_tables([task(partition) for partition in self.partitions] or [pa.table({})])


def score_frame(paths: WorkspacePaths, progress: Progress, frame: pd.DataFrame, list_name: str) -> pd.DataFrame:
    partitions = LocalPartitionSet(frame)
    plan = build_scoring_plan(paths, progress, partitions, list_name, passthrough_columns=[])
    scores: pd.DataFrame = pa.concat_tables(plan.scorer(partitions.partitions)).to_pandas()
    scores = scores.set_index(LINE).assign(**plan.constants)
    scores = scores.reindex(range(len(frame)))
    scores["unscored_reason"] = scores["unscored_reason"].mask(scores["basis"].isna(), ERASED_REASON)
    scores["is_recommended"] = scores["is_recommended"].eq(True)
    scores.attrs["columns"] = plan.columns
    return scores.set_axis(frame.index)
