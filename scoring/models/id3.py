"""ID3 with binary splits: each node uses the split with the highest information gain on its own rows."""

from collections import deque
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scoring.models.spec import Floats, Labels

Splits = Literal["median", "best"]
Integers = NDArray[np.intp]

# Gains within this tolerance differ only by rounding. A tie goes to the first column.
GAIN_TOLERANCE = 1e-12


class Split(Struct, frozen=True):
    column: int
    gain: float
    threshold: float | None
    """Values up to and including this go left. Minus infinity separates missing values from the rest."""
    codes: tuple[int, ...] = ()
    """The category codes that go left, if `threshold` is None."""
    missing_goes_left: bool = True

    def compute_left_mask(self, values: Floats) -> Labels:
        # The midpoint of two float32 values may not be representable in float32.
        is_left = np.isin(values, self.codes) if self.threshold is None else values <= np.float64(self.threshold)
        return np.where(np.isnan(values), self.missing_goes_left, is_left)


class Node(Struct, frozen=True):
    row_count: int
    positive_count: int
    split: Split | None = None
    children: tuple[int, ...] = ()
    """The indices of the left and right child in `Tree.nodes`."""

    @property
    def positive_rate(self) -> float:
        return self.positive_count / self.row_count


class Tree(Struct, frozen=True):
    nodes: tuple[Node, ...]
    """In breadth-first order. A flat sequence, so that a deep tree cannot overflow the stack."""

    def find_leaves(self, columns: Sequence[Floats]) -> Integers:
        """Return the node index of each row's leaf."""
        leaf_indices = np.zeros(len(columns[0]), np.intp)
        pending = [(0, np.arange(len(leaf_indices)))]
        while pending:
            node_index, row_indices = pending.pop()
            node = self.nodes[node_index]
            if node.split is None:
                leaf_indices[row_indices] = node_index
            elif len(row_indices):
                is_left = node.split.compute_left_mask(columns[node.split.column][row_indices])
                pending += zip(node.children, (row_indices[is_left], row_indices[~is_left]), strict=True)
        return leaf_indices

    def predict(self, columns: Sequence[Floats]) -> Floats:
        """Return the positive rate of each row's leaf."""
        return np.array([node.positive_rate for node in self.nodes], np.float32)[self.find_leaves(columns)]


def fit_tree(
    rows: Floats,
    labels: Labels,
    *,
    is_category: Sequence[bool],
    splits: Splits = "median",
    max_depth: int | None = None,
    min_leaf: int = 1,
) -> Tree:
    """Fit a tree. NaN is a missing value, and sorts first. No split has an empty side, so fitting terminates."""
    if not len(labels):
        raise ValueError("fit_tree needs at least one row; labels is empty.")
    splitter = _Splitter(rows, labels, is_category, splits, max(min_leaf, 1))
    nodes: list[Node] = []
    pending = deque([(np.arange(len(labels)), 0)])
    while pending:
        row_indices, depth = pending.popleft()
        row_count, positive_count = len(row_indices), int(np.count_nonzero(labels[row_indices]))
        may_split = (
            0 < positive_count < row_count and row_count >= 2 * min_leaf and (max_depth is None or depth < max_depth)
        )
        split = splitter.find_best_split(row_indices, positive_count) if may_split else None
        if split is None:
            nodes.append(Node(row_count, positive_count))
            continue
        left_index = len(nodes) + len(pending) + 1
        nodes.append(Node(row_count, positive_count, split, (left_index, left_index + 1)))
        is_left = split.compute_left_mask(rows[row_indices, split.column])
        pending += [(row_indices[is_left], depth + 1), (row_indices[~is_left], depth + 1)]
    return Tree(tuple(nodes))


class _Splitter:
    """Maps the distinct values of all columns to one sequence of bins, so that a node needs a single count."""

    def __init__(self, rows: Floats, labels: Labels, is_category: Sequence[bool], splits: Splits, min_leaf: int):
        self.splits, self.min_leaf = splits, min_leaf
        self.cells = np.empty(rows.shape, np.int32)
        """Twice each cell's bin, plus its row's label."""
        values: list[Floats] = []
        for column_index, column in enumerate(rows.T):
            sort_keys = np.where(np.isnan(column), -np.inf, column)
            distinct = np.unique(sort_keys)
            self.cells[:, column_index] = 2 * (np.searchsorted(distinct, sort_keys) + sum(map(len, values))) + labels
            values.append(distinct)
        self.values = np.concatenate(values).astype(np.float64)
        self.columns = np.repeat(np.arange(len(values)), [len(distinct) for distinct in values])
        self.is_grouped = np.array(is_category, bool) & (splits == "best")
        counts = np.arange(len(labels) + 1)
        self.n_log_n = counts * np.log2(np.maximum(counts, 1))

    def find_best_split(self, row_indices: Integers, positive_count: int) -> Split | None:
        """Return the split with the highest gain. Zero gain is allowed, since deeper splits may gain, as in XOR."""
        row_count = len(row_indices)
        bins, row_counts, positives = self._count_bins(row_indices)
        columns = self.columns[bins]
        if self.is_grouped.any():
            # The optimal partition of categories is a threshold in their order by positive rate (Breiman, 1984).
            order = np.lexsort((positives / row_counts * self.is_grouped[columns], columns))
            bins, row_counts, positives = bins[order], row_counts[order], positives[order]
        left_counts = row_counts.cumsum() - columns * row_count
        left_positives = positives.cumsum() - columns * positive_count
        is_allowed = (left_counts >= self.min_leaf) & (row_count - left_counts >= self.min_leaf)
        if self.splits == "median":
            is_allowed &= (2 * left_counts >= row_count) & (2 * (left_counts - row_counts) < row_count)
        candidates = np.flatnonzero(is_allowed)
        if not len(candidates):
            return None
        candidate_counts, candidate_positives = left_counts[candidates], left_positives[candidates]
        child_entropy = self._compute_total_entropy(candidate_counts, candidate_positives)
        child_entropy += self._compute_total_entropy(row_count - candidate_counts, positive_count - candidate_positives)
        gains = (self._compute_total_entropy(row_count, positive_count) - child_entropy) / row_count
        best = int(np.argmax(gains >= gains.max() - GAIN_TOLERANCE))
        position, gain = candidates[best], max(float(gains[best]), 0.0)
        column, values = int(columns[position]), self.values[bins]

        if self.is_grouped[column]:
            # The smaller side is listed, so that a category unseen at this node goes with the majority.
            is_listed = (np.arange(len(bins)) <= position) == (2 * left_counts[position] <= row_count)
            listed = np.sort(values[is_listed & (columns == column)])
            codes = tuple(int(code) for code in listed if code > -np.inf)
            return Split(column, gain, None, codes, missing_goes_left=len(codes) < len(listed))
        is_between = self.splits == "best" or 2 * left_counts[position] == row_count
        return Split(column, gain, float(values[position : position + 2].mean() if is_between else values[position]))

    def _count_bins(self, row_indices: Integers) -> tuple[Integers, Integers, Integers]:
        """Return the non-empty bins of `row_indices`, ascending, with the row count and positive count of each."""
        cells = self.cells[row_indices].ravel()
        if len(cells) > len(self.values):
            negatives, positives = np.bincount(cells, minlength=2 * len(self.values)).reshape(-1, 2).T
            bins = np.flatnonzero(negatives + positives)
            return bins, negatives[bins] + positives[bins], positives[bins]
        # With few rows and many bins, sorting the rows is faster than scanning every bin.
        bins, bin_indices, row_counts = np.unique(cells >> 1, return_inverse=True, return_counts=True)
        return bins.astype(np.intp), row_counts, np.bincount(bin_indices[cells & 1 == 1], minlength=len(bins))

    def _compute_total_entropy(self, row_count: Integers | int, positive_count: Integers | int) -> NDArray[np.float64]:
        """Return a group's entropy in bits, multiplied by its size."""
        return np.asarray(
            self.n_log_n[row_count] - self.n_log_n[positive_count] - self.n_log_n[row_count - positive_count]
        )
