"""The scorecard: log-odds as a base, plus points for each column's bin, plus points for pairs of bins."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.models.lookup import Binner, LookupTable, merge_tables
from scoring.models.spec import Floats

Points = NDArray[np.float64]

# Small enough that a block's bins stay in a core's cache, and large enough that threads seldom wait for the GIL.
BLOCK_ROWS = 32_768


def get_cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Scorecard:
    base: float
    edges: list[Floats]
    """For each column, the value at which each bin after the first starts. One more bin holds NaN."""
    points: list[Points]
    pairs: dict[tuple[int, int], Points]

    def predict(self, columns: Sequence[Floats]) -> Floats:
        return self.predict_with_link(lambda log_odds: 1 / (1 + np.exp(-log_odds)), columns)

    def predict_with_link(self, link: Callable[[Floats], Floats], columns: Sequence[Floats]) -> Floats:
        """Return `link` applied to each row's total points: a probability or an amount."""
        scores = np.empty(len(columns[0]), np.float32)
        binners, tables = self._lookups

        def score_block(start: int) -> None:
            block = slice(start, start + BLOCK_ROWS)
            bins = [binner(column[block]) for binner, column in zip(binners, columns, strict=True)]
            total = np.full(len(bins[0]), self.base, np.float32)
            for table in tables:
                total += table(bins)
            with np.errstate(over="ignore"):
                scores[block] = link(total)

        with ThreadPoolExecutor(get_cpu_count()) as executor:
            list(executor.map(score_block, range(0, len(scores), BLOCK_ROWS)))
        return scores

    @cached_property
    def _lookups(self) -> tuple[list[Binner], list[LookupTable]]:
        terms: dict[tuple[int, ...], Points] = {(column,): points for column, points in enumerate(self.points)}
        terms.update(self.pairs.items())
        return [Binner(edges) for edges in self.edges], merge_tables(terms, [len(points) for points in self.points])


@dataclass(frozen=True)
class GiftModel:
    response_scorecard: Scorecard
    amount_scorecard: Scorecard
    """Its points sum to the log of the expected amount, conditional on a gift."""

    def predict(self, columns: Sequence[Floats]) -> tuple[Floats, Floats]:
        """Return each row's probability of a gift, and its expected revenue (probability times amount)."""
        probabilities = self.response_scorecard.predict(columns)
        return probabilities, probabilities * self.amount_scorecard.predict_with_link(np.exp, columns)
