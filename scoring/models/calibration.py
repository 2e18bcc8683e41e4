"""Calibrating a family's raw scores to probabilities."""

from dataclasses import dataclass

import numpy as np
from sklearn.isotonic import isotonic_regression

from scoring.models.spec import Doubles, Floats, Labels

MAX_BINS = 100
MIN_BIN_SIZE = 25


@dataclass(frozen=True)
class Calibration:
    """A non-decreasing piecewise linear map. Isotonic regression's step function would tie differently scored rows."""

    scores: Doubles
    probabilities: Doubles

    def __call__(self, scores: Doubles) -> Floats:
        return np.interp(scores, self.scores, self.probabilities).astype(np.float32)


def fit_calibration(scores: Doubles, labels: Labels) -> Calibration:
    """Fit a map from score to probability. `scores` must be out of fold: in-sample scores are overconfident."""
    bin_count = int(np.clip(len(scores) // MIN_BIN_SIZE, 2, MAX_BINS))
    edges = np.quantile(scores, np.arange(1, bin_count) / bin_count, method="lower")
    # A frequent score gets a bin of its own, so that it is not averaged with adjacent scores.
    positions = np.searchsorted(edges, scores, "left") + np.searchsorted(edges, scores, "right")
    bins = np.unique(positions, return_inverse=True)[1]
    row_counts = np.bincount(bins)
    monotonic_rates = isotonic_regression(np.bincount(bins, labels) / row_counts, sample_weight=row_counts)
    steps = np.unique(monotonic_rates, return_inverse=True)[1][bins]
    row_counts = np.bincount(steps)
    mean_scores = np.bincount(steps, scores) / row_counts
    # A pseudo-count of one row at the base rate keeps each probability strictly between 0 and 1.
    probabilities = np.maximum.accumulate((np.bincount(steps, labels) + labels.mean()) / (row_counts + 1))
    if len(mean_scores) > 1:
        # Extend the map to the minimum and maximum scores with a small slope, so that the top donors do not tie.
        mean_scores = np.r_[np.nextafter(scores.min(), -np.inf), mean_scores, np.nextafter(scores.max(), np.inf)]
        probabilities = np.r_[probabilities[0] * 0.9, probabilities, 1 - (1 - probabilities[-1]) * 0.9]
    return Calibration(np.maximum.accumulate(mean_scores), probabilities)
