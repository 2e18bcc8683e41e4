"""Conversions between NumPy and Arrow. Arrow's own import pandas, which takes longer than scoring most lists."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from scoring.storage.database import Database

# DuckDB divides work between threads in groups of this many rows.
ROW_GROUP_SIZE = 122_880


def to_arrow(values: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_arrow_table(**columns: NDArray[Any]) -> pa.Table:
    """Return a table of `columns` in batches of ROW_GROUP_SIZE rows, which DuckDB scans in parallel."""
    table = pa.Table.from_arrays([to_arrow(values) for values in columns.values()], list(columns))
    return pa.Table.from_batches(table.to_batches(ROW_GROUP_SIZE), table.schema)


def to_numpy(column: pa.ChunkedArray, dtype: type[np.generic]) -> NDArray[Any]:
    """Return `column`, which must have no nulls, as one array."""
    return np.concatenate([np.empty(0, dtype), *map(np.from_dlpack, column.chunks)])


def register_array_lookup(db: Database, name: str, values: NDArray[Any]) -> AbstractContextManager[None]:
    """Register the SQL function `name(index)`, which returns `values[index]`.

    An update by a join would spill to disk on a long list, and then take twenty times as long.
    """
    return db.register_function(
        name, lambda indexes: to_arrow(values[to_numpy(indexes, np.int64)]), "bigint", values.dtype.name
    )
