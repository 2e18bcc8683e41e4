"""The two lookups that make a scorecard fast: from a value to its bin, and from bins to points."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod

import numpy as np
from numpy.typing import NDArray

from scoring.models.spec import Floats

Bins = NDArray[np.int32]

# Half a megabyte of float32. Larger tables mean fewer lookups, but each misses the cache more often.
MAX_TABLE_CELLS = 131_072


class Binner:
    """Maps values to bins by table lookup, with the same result as a binary search.

    The top 16 bits of a float32 identify a narrow range of values. Nearly every range lies within one bin, so a table
    gives the bin. Only values in a range that contains an edge need the search.
    """

    def __init__(self, edges: Floats) -> None:
        self._edges = np.append(edges, np.float32("nan"))  # NaN sorts last, so it finds the last bin.
        starts = np.arange(2**16, dtype=np.uint32) << 16
        first, last = (self.search_bins(bits.view(np.float32)) for bits in (starts, starts | 0xFFFF))
        self._bin_by_prefix = np.where(first == last, first, -1)

    def search_bins(self, values: Floats) -> Bins:
        return self._edges.searchsorted(values, side="right").astype(np.int32)

    def __call__(self, values: Floats) -> Bins:
        bins: Bins = self._bin_by_prefix.take(values.view(np.uint32) >> 16, mode="wrap")
        ambiguous = np.flatnonzero(bins < 0)
        bins[ambiguous] = self.search_bins(values[ambiguous])
        return bins


class LookupTable:
    """Points for every combination of a few columns' bins."""

    def __init__(self, columns: Sequence[int], points: NDArray[np.float64]) -> None:
        self._axes = list(zip(columns, points.shape, strict=True))
        self._points = points.astype(np.float32).ravel()

    def __call__(self, bins: Sequence[Bins]) -> Floats:
        cells = bins[self._axes[0][0]]
        for column, size in self._axes[1:]:
            cells = cells * size
            cells += bins[column]
        return self._points.take(cells, mode="wrap")


def merge_tables(terms: Mapping[tuple[int, ...], NDArray[np.float64]], sizes: Sequence[int]) -> list[LookupTable]:
    """Sum one- and two-column `terms` into few tables of at most MAX_TABLE_CELLS. Each key must be ascending."""

    def count_cells(columns: set[int]) -> int:
        return prod(sizes[column] for column in columns)

    def count_covered_terms(columns: set[int]) -> int:
        return sum(term in pending for size in (1, 2) for term in combinations(sorted(columns), size))

    pending = dict.fromkeys(sorted(terms, key=lambda term: count_cells(set(term)), reverse=True))
    tables = []
    while pending:
        group = set(next(iter(pending)))
        while candidates := [
            candidate
            for term in pending
            if (candidate := group | set(term)) != group and count_cells(candidate) <= MAX_TABLE_CELLS
        ]:
            group = max(candidates, key=lambda candidate: (count_covered_terms(candidate), -count_cells(candidate)))
        columns = sorted(group)
        points = np.zeros([sizes[column] for column in columns])
        for term in filter(group.issuperset, pending):
            points += terms[term].reshape([sizes[column] if column in term else 1 for column in columns])
        pending = {term: None for term in pending if not group.issuperset(term)}
        tables.append(LookupTable(columns, points))
    return tables
