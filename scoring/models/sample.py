"""Labelled rows, and their seeded, stratified splits and subsamples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold, train_test_split

from scoring.models.spec import Floats, Labels

Indices = NDArray[np.intp]

FOLDS = 5
TEST_FRACTION = 0.2


@dataclass(frozen=True)
class Sample:
    rows: Floats
    labels: Labels

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def columns(self) -> list[Floats]:
        return list(self.rows.T)

    def take_rows(self, indices: Indices | Labels) -> Sample:
        return Sample(self.rows[indices], self.labels[indices])

    def select_columns(self, columns: Sequence[int]) -> Sample:
        return Sample(self.rows[:, columns], self.labels)

    def split_train_test(self, seed: int) -> tuple[Sample, Sample]:
        """Return a stratified training set and test set. The test set has TEST_FRACTION of the rows."""
        train, test = train_test_split(
            np.arange(len(self)), test_size=TEST_FRACTION, random_state=seed, stratify=self.labels
        )
        return self.take_rows(train), self.take_rows(test)

    def subsample(self, size: int, seed: int) -> Sample:
        """Return a stratified sample of about `size` rows, with enough of a rare class for every fold."""
        if len(self) <= size:
            return self
        rng = np.random.default_rng(seed)
        sampled_indices = [
            rng.permutation(class_indices)[: max(round(size * len(class_indices) / len(self)), 2 * FOLDS)]
            for class_indices in (np.flatnonzero(self.labels), np.flatnonzero(~self.labels))
        ]
        return self.take_rows(np.sort(np.concatenate(sampled_indices)))


def split_stratified_folds(labels: Labels, seed: int, fold_count: int = FOLDS) -> list[tuple[Indices, Indices]]:
    """Return each fold's training and validation indices. All families use the same, for paired comparisons."""
    return list(StratifiedKFold(fold_count, shuffle=True, random_state=seed).split(labels, labels))
