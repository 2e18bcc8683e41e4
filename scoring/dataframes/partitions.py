"""A dictionary-encoded partition of a DataFrame: its distinct cells, and each row's index into them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Indices = NDArray[np.unsignedinteger]

GROUP_COLUMN, ROW_COUNT_COLUMN = "_group", "_row_count"


@dataclass(frozen=True)
class Partition:
    passthrough_columns: pa.Table
    """The columns that are copied to the output unchanged."""
    cells: pa.Table
    """The distinct cells of each header group, concatenated, with GROUP_COLUMN and ROW_COUNT_COLUMN."""
    cell_indices: dict[str, Indices]
    """Each row's index into `cells`, keyed by header group."""
    contacts: pa.Table | None
    """Ids, names and addresses with their match keys, or None if no suppression or erasure could match."""


class PartitionSet(Protocol):
    """The partitions of a DataFrame, in this process or in Spark's executors."""

    label: str
    headers: list[str]

    def collect_results(self, task: Callable[[Partition], pa.Table]) -> pa.Table:
        """Run `task` on every partition, and return the concatenated results."""


def find_distinct_rows(rows: pa.Table) -> tuple[pa.Table, NDArray[np.int32]]:
    """Return the distinct rows, and each row's index into them.

    >>> distinct, codes = find_distinct_rows(pa.table({"a": ["x", None, "x", "x"], "b": [1, 1, 2, 1]}))
    >>> distinct.to_pydict(), codes.tolist()
    ({'a': ['x', None, 'x'], 'b': [1, 1, 2]}, [0, 1, 2, 0])
    """
    first_name, *other_names = rows.column_names
    codes, values = _dictionary_encode(rows[first_name])
    distinct = pa.table({first_name: values})
    for name in other_names:
        column_codes, values = _dictionary_encode(rows[name])
        codes, pairs = _dictionary_encode(pa.chunked_array([codes.astype(np.int64) * len(values) + column_codes]))
        row_indices, value_indices = np.divmod(pairs.to_numpy(), len(values))
        distinct = distinct.take(row_indices).append_column(name, values.take(value_indices))
    return distinct, codes


def _dictionary_encode(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    if pa.types.is_dictionary(column.type) or pa.types.is_null(column.type):
        column = column.cast(getattr(column.type, "value_type", pa.string()))
    chunks = pc.dictionary_encode(column, null_encoding="encode").chunks
    return np.concatenate([chunk.indices for chunk in chunks]), chunks[-1].dictionary
