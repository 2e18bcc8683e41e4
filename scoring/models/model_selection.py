"""Selecting the best family, and confidence intervals for the difference between two models."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm, rankdata

from scoring.models.metrics import compute_f_beta
from scoring.models.spec import SCORECARD, Floats, Labels

RESAMPLE_COUNT = 4_000
Z_95 = float(norm.ppf(0.975))


@dataclass(frozen=True)
class CrossValidationScore:
    f_beta: float
    standard_error: float


@dataclass(frozen=True)
class Estimate:
    """A point estimate and its 95% confidence interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_variance(cls, value: float, variance: float) -> Estimate:
        margin = Z_95 * float(np.sqrt(max(variance, 0)))
        return cls(float(value), float(value) - margin, float(value) + margin)


def compute_cross_validation_score(
    labels: Labels, out_of_fold: Floats, threshold: float, beta: float, seed: int
) -> CrossValidationScore:
    """Return out-of-fold F-beta and its bootstrap standard error. The variance of five folds is too noisy."""
    is_selected = out_of_fold >= np.float32(threshold)
    f_betas, _ = _bootstrap_f_beta(labels, is_selected, is_selected, beta, seed)
    return CrossValidationScore(float(f_betas[0]), float(f_betas[1:].std()))


def select_best_family(cv_scores: Mapping[str, CrossValidationScore]) -> str:
    """Return the best family, or the scorecard (faster, and has reasons) if it is within one standard error."""
    best = max(cv_scores, key=lambda family: cv_scores[family].f_beta)
    is_close = cv_scores[SCORECARD].f_beta >= cv_scores[best].f_beta - cv_scores[best].standard_error
    return SCORECARD if is_close else best


def estimate_f_beta_difference(
    labels: Labels, is_selected: Labels, is_selected_by_other: Labels, beta: float, seed: int
) -> Estimate:
    """Return the first model's F-beta minus the other's, with a paired bootstrap interval."""
    differences = np.subtract(*_bootstrap_f_beta(labels, is_selected, is_selected_by_other, beta, seed))
    return Estimate(float(differences[0]), *map(float, np.quantile(differences[1:], [0.025, 0.975])))


def estimate_auc_difference(labels: Labels, scores: Floats, other_scores: Floats) -> Estimate:
    """Return the AUC of `scores` minus that of `other_scores`, with DeLong's paired interval."""
    positives, negatives = (
        placements - other_placements
        for placements, other_placements in zip(
            _compute_placements(labels, scores), _compute_placements(labels, other_scores), strict=True
        )
    )
    return Estimate.from_variance(
        positives.mean(), positives.var(ddof=1) / len(positives) + negatives.var(ddof=1) / len(negatives)
    )


def _compute_placements(labels: Labels, scores: Floats) -> list[NDArray[np.float64]]:
    """Return, for the positives and then the negatives, the fraction of the opposite class with a lower score."""
    ranks = rankdata(scores)
    return [(ranks[is_member] - rankdata(scores[is_member])) / (~is_member).sum() for is_member in (labels, ~labels)]


def _bootstrap_f_beta(
    labels: Labels, is_selected: Labels, is_selected_by_other: Labels, beta: float, seed: int
) -> list[NDArray[np.float64]]:
    """Return each model's F-beta: the observed value first, then one value per resample.

    The label and the two predictions form eight cells, so a resample is one multinomial draw.
    """
    cell_counts = np.bincount(4 * labels + 2 * is_selected + is_selected_by_other, minlength=8)
    draws = np.random.default_rng(seed).multinomial(len(labels), cell_counts / len(labels), RESAMPLE_COUNT)
    contingency_tables = np.vstack([cell_counts, draws]).reshape(-1, 2, 2, 2)
    positives = contingency_tables[:, 1].sum(axis=(1, 2))
    return [
        compute_f_beta(selected_counts[:, 1].sum(axis=1), selected_counts.sum(axis=(1, 2)), positives, beta)
        for selected_counts in (contingency_tables[:, :, 1], contingency_tables[:, :, :, 1])
    ]
