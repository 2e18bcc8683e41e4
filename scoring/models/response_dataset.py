"""Letters with known responses, and their reweighting, subsampling and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scoring.models.spec import Doubles, Floats, Labels


@dataclass(frozen=True)
class ResponseDataset:
    rows: Floats
    responded: Labels
    amounts: Floats
    """NaN if there was no gift, or its amount is unknown."""
    weights: Doubles
    """Sampling weights: the number of letters that each row represents, if one class was oversampled."""
    donor_keys: Floats
    """A key that is equal for all letters to the same donor."""

    def __len__(self) -> int:
        return len(self.responded)

    @property
    def response_rate(self) -> float:
        return float(np.average(self.responded, weights=self.weights))

    def take_rows(self, indices: NDArray[np.intp] | Labels) -> ResponseDataset:
        return ResponseDataset(*(column[indices] for column in vars(self).values()))

    def reweight_to_rate(self, rate: float) -> ResponseDataset:
        sample_rate = self.responded.mean()
        return replace(self, weights=np.where(self.responded, rate / sample_rate, (1 - rate) / (1 - sample_rate)))

    def subsample(self, size: int, seed: int) -> ResponseDataset:
        """Return at most `size` rows, reweighted to the same totals. Responders are rare, so get up to half."""
        if len(self) <= size:
            return self
        rng, weights, sampled_indices = np.random.default_rng(seed), self.weights.copy(), []
        responder_count = min(int(self.responded.sum()), size // 2)
        for is_member, class_size in ((self.responded, responder_count), (~self.responded, size - responder_count)):
            sampled_indices.append(rng.permutation(np.flatnonzero(is_member))[:class_size])
            weights[sampled_indices[-1]] *= is_member.sum() / max(len(sampled_indices[-1]), 1)
        return replace(self, weights=weights).take_rows(np.sort(np.concatenate(sampled_indices)))

    def split_folds(self, fold_count: int, seed: int) -> list[Labels]:
        """Return each fold's validation mask. Folds are grouped by donor and stratified by response."""
        _, donor_indices = np.unique(self.donor_keys, return_inverse=True)
        has_responded, has_amount = (
            np.bincount(donor_indices, flags) > 0 for flags in (self.responded, self.amounts > 0)
        )
        order = np.lexsort((np.random.default_rng(seed).random(len(has_responded)), has_responded, has_amount))
        fold = np.argsort(order)[donor_indices] % fold_count
        return [fold == index for index in range(fold_count)]


def concatenate_datasets(datasets: Sequence[ResponseDataset]) -> ResponseDataset:
    return ResponseDataset(
        *(np.concatenate(columns) for columns in zip(*(vars(dataset).values() for dataset in datasets), strict=True))
    )
