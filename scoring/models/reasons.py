"""Each feature's contribution to a scorecard's log-odds: its own points, plus half of each of its pairs' points."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from scoring.models.lookup import Binner, Bins, LookupTable, merge_tables
from scoring.models.scorecard import BLOCK_ROWS, Points, Scorecard, get_cpu_count
from scoring.models.spec import Floats

# With fewer rows, merging the tables takes longer than the lookups that it saves.
MIN_ROWS_TO_MERGE = 250_000


class Explainer:
    def __init__(self, scorecard: Scorecard) -> None:
        self._binners = [Binner(edges) for edges in scorecard.edges]
        self._row_count = 0
        self._sizes = [len(points) for points in scorecard.points]
        self._terms: list[dict[tuple[int, ...], Points]] = [
            {(column,): points, **{pair: table / 2 for pair, table in scorecard.pairs.items() if column in pair}}
            for column, points in enumerate(scorecard.points)
        ]

    def compute_contributions(self, columns: Sequence[Floats]) -> Points:
        """Return a rows-by-features matrix of contributions. It builds no lookup tables, so it suits few rows."""
        bins = [binner.search_bins(column) for binner, column in zip(self._binners, columns, strict=True)]
        return np.column_stack(
            [
                sum(points[*(bins[column] for column in term)] for term, points in column_terms.items())
                for column_terms in self._terms
            ]
        )

    def find_strongest_columns(self, columns: Sequence[Floats], top_count: int) -> tuple[Bins, Floats]:
        """Return the indices and values of each row's `top_count` largest absolute contributions.

        Both arrays have shape (top_count, rows). If a row has fewer non-zero contributions, the rest are 0.
        """
        self._row_count += len(columns[0])
        tables = self._merged_tables if self._row_count >= MIN_ROWS_TO_MERGE else self._unmerged_tables
        # The magnitude of a float32 sorts like its bits. The lowest bits are replaced by the column index and the sign,
        # so that an integer maximum carries all three, with no sort and no branch.
        tag_bits = (1 << (2 * len(columns) - 1).bit_length()) - 1
        keys = np.zeros((top_count, len(columns[0])), np.uint32)

        def rank_block(start: int) -> None:
            block = slice(start, start + BLOCK_ROWS)
            bins = [binner(column[block]) for binner, column in zip(self._binners, columns, strict=True)]
            for column, (first, *others) in enumerate(tables):
                contributions = first(bins)
                for table in others:
                    contributions += table(bins)
                bits = contributions.view(np.uint32)
                key = bits & np.uint32(0x7FFFFFFF - tag_bits) | bits >> 31 | np.uint32(column << 1)
                for best in keys[:, block]:
                    smaller = np.minimum(best, key)
                    np.maximum(best, key, out=best)
                    key = smaller

        with ThreadPoolExecutor(get_cpu_count()) as executor:
            list(executor.map(rank_block, range(0, keys.shape[1], BLOCK_ROWS)))
        signed = keys & np.uint32(0x7FFFFFFF - tag_bits) | keys << 31
        return ((keys & np.uint32(tag_bits)) >> 1).view(np.int32), signed.view(np.float32)

    @cached_property
    def _merged_tables(self) -> list[list[LookupTable]]:
        return [merge_tables(column_terms, self._sizes) for column_terms in self._terms]

    @cached_property
    def _unmerged_tables(self) -> list[list[LookupTable]]:
        return [[LookupTable(term, points) for term, points in column_terms.items()] for column_terms in self._terms]
