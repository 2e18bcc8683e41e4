"""Finding, by their hashes, which rows of a new export are stored already."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.readers.headers import LINE, LINE_HASH
from scoring.storage import Database, Relation, Statement, join_sql, render_sql
from scoring.storage.arrays import to_numpy

type Lines = NDArray[np.int32]
type Indexes = NDArray[np.int32]
type Hashes = NDArray[np.uint64]

# Above this fraction of inserted rows it is faster to store the whole list again.
MAX_INSERTED_FRACTION = 0.2


@dataclass(frozen=True)
class RowDiff:
    old_lines: Lines
    """The line of each unchanged row in the stored table."""
    new_lines: Lines
    """The line of each unchanged row in the new export, in the order of `old_lines`."""
    deleted_lines: Lines
    inserted_lines: Lines
    """In ascending order."""


def diff_records(db: Database, stored_table: Relation, hashes: Hashes, lines: Lines) -> RowDiff | None:
    """Compare by the hash of each record's text, before the file is parsed. Return None if a full load is needed."""
    if LINE_HASH not in db.get_column_names(stored_table):
        return None
    return _diff_hashes(*_fetch_hashes(db, stored_table, LINE_HASH), hashes, lines)


def diff_rows(db: Database, stored_table: str, incoming_table: str, headers: list[str]) -> RowDiff | None:
    """Compare two tables by the cells under `headers`. Return None if a full load is needed."""
    cells = join_sql(", ", (t"coalesce({header:identifier}, '')" for header in headers))
    # DuckDB's hash can change between its releases, but these hashes are never stored.
    row_hash = t"hash(concat_ws(chr(31), {cells}))"
    return _diff_hashes(
        *_fetch_hashes(db, Relation(stored_table), row_hash), *_fetch_hashes(db, Relation(incoming_table), row_hash)
    )


def fetch_lines(db: Database, table: Relation) -> Lines:
    """Return the line of each row, in storage order."""
    return _fetch_array(db, t"select {LINE}::integer from {table}", np.int32)


def _fetch_hashes(db: Database, table: Relation, row_hash: Statement) -> tuple[Hashes, Lines]:
    hashes = _fetch_array(db, t"select coalesce({render_sql(row_hash)}, 0) from {table}", np.uint64)
    return hashes, fetch_lines(db, table)


def _fetch_array(db: Database, select: Statement, dtype: type[np.generic]) -> NDArray[Any]:
    return to_numpy(db.fetch_arrow(select)[0], dtype)


def _diff_hashes(old_hashes: Hashes, old_lines: Lines, new_hashes: Hashes, new_lines: Lines) -> RowDiff | None:
    """Match rows one to one. Of several identical rows only one is matched; the others are deleted and inserted."""
    if not len(new_hashes):
        return None
    new_indexes = _search_hashes(old_hashes, new_hashes)
    is_matched = new_hashes[new_indexes] == old_hashes
    old_indexes = np.full(len(new_hashes), -1, np.int32)
    old_indexes[new_indexes[is_matched]] = np.flatnonzero(is_matched)
    is_matched &= old_indexes[new_indexes] == np.arange(len(new_indexes), dtype=np.int32)
    inserted_lines = np.sort(new_lines[old_indexes < 0])
    if len(inserted_lines) > MAX_INSERTED_FRACTION * len(new_lines):
        return None
    return RowDiff(old_lines[is_matched], new_lines[new_indexes[is_matched]], old_lines[~is_matched], inserted_lines)


def _search_hashes(old_hashes: Hashes, new_hashes: Hashes) -> Indexes:
    """Return the index in `new_hashes` of each of `old_hashes`, or an arbitrary index for one that is absent.

    `sort` is five times as fast as `argsort`, so the low bits of each hash are replaced by its index.
    """
    index_mask = np.uint64(2 ** max(len(old_hashes), len(new_hashes)).bit_length() - 1)

    def sort_with_indexes(hashes: Hashes) -> tuple[Hashes, Indexes]:
        keys = hashes & ~index_mask
        keys |= np.arange(len(keys), dtype=np.uint32)
        keys.sort()
        order = keys.astype(np.uint32) & np.uint32(index_mask)
        keys &= ~index_mask
        return keys, order.view(np.int32)

    (old_keys, old_order), (new_keys, new_order) = sort_with_indexes(old_hashes), sort_with_indexes(new_hashes)
    indexes = np.empty_like(old_order)
    indexes[old_order] = new_order.take(new_keys.searchsorted(old_keys), mode="clip")
    return indexes
