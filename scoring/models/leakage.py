"""Detecting target leakage: a column that was filled in after the appeal, and so encodes its outcome."""

import numpy as np
from numpy.typing import NDArray

from scoring.models.spec import Doubles, Floats, Labels

# Legitimate columns of a donor file are far below these thresholds.
AUC_THRESHOLD = 0.9
PURITY_THRESHOLD = 0.99
AGREEMENT_THRESHOLD = 0.98
# A column may identify only some responders, as a thank-you date does. This is the minimum fraction reported.
MIN_LEAKED_FRACTION = 0.2
MIN_ROWS = 20
MAX_BINS = 50


def compute_weighted_auc(ranks: NDArray[np.intp], responded: Labels, weights: Doubles) -> float:
    """Return the weighted AUC. `ranks` are dense ranks of the scores, so that a bootstrap sorts only once.

    >>> compute_weighted_auc(np.array([0, 1, 1, 2]), np.array([False, False, True, True]), np.ones(4))
    0.875
    """
    positives, negatives = np.bincount(ranks, weights * responded), np.bincount(ranks, weights * ~responded)
    pair_weight = positives.sum() * negatives.sum()
    return float(positives @ (negatives.cumsum() - negatives / 2) / pair_weight) if pair_weight else 0.5


def detect_leakage(values: Floats, responded: Labels, amounts: Floats, *, is_number: bool) -> str | None:
    """Return a description of the outcome that `values` leak, or None if they leak nothing."""
    bins = _assign_quantile_bins(values) if is_number else np.unique(values, return_inverse=True)[1]
    row_counts, positives = np.bincount(bins), np.bincount(bins, responded)
    # Two-fold target encoding, so that overfitting on many small bins is not mistaken for leakage.
    is_first_half, response_rate = np.random.default_rng(0).random(len(bins)) < 0.5, responded.mean()
    scores = np.empty(len(bins))
    for is_training in (is_first_half, ~is_first_half):
        train_counts, train_positives = (
            np.bincount(bins[is_training], weights, len(row_counts)) for weights in (None, responded[is_training])
        )
        scores[~is_training] = ((train_positives + response_rate) / (train_counts + 1))[bins[~is_training]]
    if positives.sum() < MIN_ROWS:
        return None
    if (
        auc := compute_weighted_auc(np.unique(scores, return_inverse=True)[1], responded, np.ones(len(bins)))
    ) >= AUC_THRESHOLD:
        return f"it gives away who responded (AUC {auc:.2f} by itself)"
    # Count only bins so large that a 100% response rate is implausible by chance.
    leaked_count = positives[(positives >= PURITY_THRESHOLD * row_counts) & (response_rate**positives < 1e-6)].sum()
    if leaked_count >= max(MIN_LEAKED_FRACTION * positives.sum(), MIN_ROWS):
        return f"it gives away {leaked_count / positives.sum():.0%} of those who responded"
    has_amount = amounts > 0
    is_varied = (
        has_amount.sum() >= MIN_ROWS
        and np.unique(amounts[has_amount], return_counts=True)[1].max() < 0.9 * has_amount.sum()
    )
    if is_number and is_varied and np.isclose(values[has_amount], amounts[has_amount]).mean() >= AGREEMENT_THRESHOLD:
        return "it gives away the amount"
    return None


def _assign_quantile_bins(values: Floats) -> NDArray[np.intp]:
    """Return each value's quantile bin. A frequent value, such as zero, has its own bin, and so does NaN."""
    non_missing = values[~np.isnan(values)]
    bin_count = min(MAX_BINS, len(non_missing) // MIN_ROWS + 2)
    edges = (
        np.unique(np.quantile(non_missing, np.linspace(0, 1, bin_count + 1), method="lower"))
        if len(non_missing)
        else non_missing
    )
    return np.asarray(edges.searchsorted(values, "left") + edges.searchsorted(values, "right") + np.isnan(values))
