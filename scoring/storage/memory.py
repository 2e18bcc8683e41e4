"""DuckDB's memory limit. A statement fails if it is too low, so the default grows with the data."""

from typing import NamedTuple, Self

MIN_MB = 640
# DuckDB spills most of a long table, but keeps some bytes of each row, and some blocks of each column for each thread.
ROWS_PER_MB = 18_000
MB_PER_COLUMN = 2
MB_PER_THREAD = 160
MAX_THREADS = 8
# To delete a few rows all over a table, DuckDB holds 8 bytes for each of its rows. It cannot spill them, and sizes its
# joins as if they were free, so the joins that follow must fit in memory whole.
INCREMENTAL_ROWS_PER_MB = 6_000
# Fitting the response model and scoring with it join several tables of a list's length at once.
RESPONSE_MODEL_ROWS_PER_MB = 3_200


class MemoryLimit(NamedTuple):
    configured_mb: int | None
    core_count: int
    row_count: int
    column_count: int = 0
    rows_per_mb: int = ROWS_PER_MB

    def grow_to_fit(self, row_count: int, column_count: int, rows_per_mb: int) -> Self:
        return self._replace(
            row_count=max(self.row_count, row_count),
            column_count=max(self.column_count, column_count),
            rows_per_mb=min(self.rows_per_mb, rows_per_mb),
        )

    @property
    def thread_count(self) -> int:
        return max(1, min(self.core_count, self.configured_mb // MB_PER_THREAD if self.configured_mb else MAX_THREADS))

    @property
    def megabytes(self) -> int:
        """The configured limit, or else the limit that the data's size requires.

        >>> [MemoryLimit(None, 2, row_count).megabytes for row_count in (2_000_000, 20_000_000)]
        [640, 1111]
        >>> MemoryLimit(300, 2, 20_000_000).megabytes
        300
        >>> MemoryLimit(None, 2, 20_000_000).grow_to_fit(0, 0, RESPONSE_MODEL_ROWS_PER_MB).megabytes
        6250
        """
        thread_mb = self.thread_count * (MB_PER_THREAD + MB_PER_COLUMN * self.column_count)
        return self.configured_mb or max(MIN_MB, thread_mb, self.row_count // self.rows_per_mb)
