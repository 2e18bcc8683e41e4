"""Scoring a Spark DataFrame as partitions that stay in the executors.

Transferring a cell between the JVM and Python costs more than parsing and scoring it. The rows are therefore
transferred once, and each later step transfers a partition as a single binary value.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO

import pyarrow as pa
from pyspark.sql import DataFrame, functions, types

from scoring.dataframes.partition_tasks import PartitionEncoder
from scoring.dataframes.partitions import Partition
from scoring.dataframes.scoring_plan import ScoringPlan, build_scoring_plan
from scoring.readers.headers import LINE, deduplicate_headers
from scoring.storage import Progress, WorkspacePaths

Batches = Iterable[pa.RecordBatch]

# Large enough that the fixed cost of a partition's SQL statements is negligible.
PARTITION_BYTES = 128 * 2**20
BATCH_ROWS = 65_536

# Spark casts other types to text. Python would format them differently, and timestamps in each executor's time zone.
_UNCAST_TYPES = types.StringType | types.NumericType | types.BooleanType | types.DateType
_OUTPUT_FIELDS = [
    types.StructField("score", types.FloatType()),
    types.StructField("is_recommended", types.BooleanType()),
    types.StructField("unscored_reason", types.StringType()),
]


def score_rows(
    paths: WorkspacePaths, progress: Progress, rows: DataFrame, label: str, list_name: str, keep: Sequence[str] | None
) -> tuple[DataFrame, ScoringPlan]:
    partitions = SparkPartitionSet(rows, label)
    plan = build_scoring_plan(paths, progress, partitions, list_name, keep)
    constants = {name: functions.lit(value) for name, value in plan.constants.items()}
    return partitions.map_partitions(plan.scorer).withColumns(constants), plan


class SparkPartitionSet:
    def __init__(self, rows: DataFrame, label: str) -> None:
        self.label = label
        self.headers = deduplicate_headers(rows.columns)
        self._rows = rows

    def encode_partitions(self, encoder: PartitionEncoder) -> pa.Table:
        fields = dict(zip(self.headers, self._rows.schema.fields, strict=True))
        self._passthrough_fields = [
            types.StructField(fields[header].name, fields[header].dataType) for header in encoder.passthrough_columns
        ]
        # Spark parses a dot in a column name as a field path, and cannot distinguish duplicate names.
        renamed_rows = self._rows.toDF(*_build_positional_names(self.headers))
        columns_by_header = {
            header: renamed_rows[name] for header, name in zip(self.headers, renamed_rows.columns, strict=True)
        }
        selected_columns = {
            header: columns_by_header[header]
            for header in encoder.passthrough_columns + encoder.parsed_headers + encoder.contacts
        }
        passthrough_columns = {header: header for header in encoder.passthrough_columns}
        for header in encoder.parsed_headers + encoder.contacts:
            if not isinstance(fields[header].dataType, _UNCAST_TYPES):
                selected_columns[header] = columns_by_header[header].cast("string")
                if header in passthrough_columns:
                    passthrough_columns[header] = f"{LINE} {header}"
                    selected_columns[passthrough_columns[header]] = columns_by_header[header]
        spark_encoder = replace(encoder, passthrough_columns=list(passthrough_columns.values()))
        task = partial(_encode_batches, spark_encoder, list(selected_columns))
        selected_rows = renamed_rows.select(*selected_columns.values()).toDF(*_build_positional_names(selected_columns))
        encoded = selected_rows.mapInArrow(task, _build_binary_schema("cells", "partition"))
        # Checkpointed, so that the source is read once and every step sees the same rows.
        encoded = encoded.localCheckpoint(eager=False)
        self._partitions = encoded.select("partition")
        return _collect_tables(encoded.select("cells"))

    def collect_results(self, task: Callable[[Partition], pa.Table]) -> pa.Table:
        return _collect_tables(
            self._partitions.mapInArrow(partial(_run_collect_task, task), _build_binary_schema("result"))
        )

    def map_partitions(self, task: Callable[[Iterable[Partition]], Iterable[pa.Table]]) -> DataFrame:
        schema = types.StructType([*self._passthrough_fields, *_OUTPUT_FIELDS])
        return self._partitions.mapInArrow(partial(_run_map_task, task, schema.names), schema)


def _build_positional_names(headers: Iterable[str]) -> list[str]:
    return [f"c{index}" for index, _ in enumerate(headers)]


def _build_binary_schema(*names: str) -> types.StructType:
    return types.StructType([types.StructField(name, types.BinaryType()) for name in names])


def _encode_batches(encoder: PartitionEncoder, names: list[str], batches: Batches) -> Iterator[pa.RecordBatch]:
    for partition in encoder(table.rename_columns(names) for table in _concatenate_batches(batches)):
        # Spark itself uses pickle between its processes. Only bytes that are pickled here are unpickled.
        pickled = pickle.dumps(partition, pickle.HIGHEST_PROTOCOL)
        yield pa.record_batch({"cells": [_serialize_table(partition.cells)], "partition": [pickled]})


def _run_collect_task(task: Callable[[Partition], pa.Table], batches: Batches) -> Iterator[pa.RecordBatch]:
    for partition in _deserialize_partitions(batches):
        yield pa.record_batch({"result": [_serialize_table(task(partition))]})


def _run_map_task(
    task: Callable[[Iterable[Partition]], Iterable[pa.Table]], names: list[str], batches: Batches
) -> Iterator[pa.RecordBatch]:
    for table in task(_deserialize_partitions(batches)):
        yield from table.rename_columns(names).to_batches(BATCH_ROWS)


def _concatenate_batches(batches: Batches) -> Iterator[pa.Table]:
    pending_batches, byte_count = [], 0
    for batch in filter(len, batches):
        pending_batches.append(batch)
        byte_count += batch.get_total_buffer_size()
        if byte_count >= PARTITION_BYTES:
            yield pa.Table.from_batches(pending_batches)
            pending_batches, byte_count = [], 0
    if pending_batches:
        yield pa.Table.from_batches(pending_batches)


def _serialize_table(table: pa.Table) -> bytes:
    """Return `table` as a compressed Arrow stream, because Spark limits the size of results sent to the driver."""
    sink = BytesIO()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
        stream.write_table(table)
    return sink.getvalue()


def _collect_tables(tables: DataFrame) -> pa.Table:
    return pa.concat_tables([pa.ipc.open_stream(table).read_all() for (table,) in tables.collect()] or [pa.table({})])


def _deserialize_partitions(batches: Batches) -> Iterator[Partition]:
    return (pickle.loads(partition.as_buffer()) for batch in batches for partition in batch["partition"])
