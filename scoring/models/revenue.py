"""Evaluating a response model by the net revenue of the letters that it selects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoring.models.leakage import compute_weighted_auc
from scoring.models.response_dataset import ResponseDataset, concatenate_datasets
from scoring.models.response_model import fit_gift_model
from scoring.models.scorecard import GiftModel
from scoring.models.spec import Doubles, Feature, Floats, Labels
from scoring.models.threads import map_in_threads

FOLD_COUNT = 5
RESAMPLE_COUNT = 500

TrainValidationSplit = tuple[ResponseDataset, ResponseDataset]
"""A training set and a validation set."""


@dataclass(frozen=True)
class RevenueEvaluation:
    model: GiftModel
    settings: dict[str, Any]
    metrics: dict[str, float]
    """Keyed by the column names of models.results_models."""


def compute_net_revenue(revenue: ArrayLike, letter_count: int, cost_per_letter: float) -> Doubles:
    """Return `revenue` minus the cost of `letter_count` letters: the macro giving.net_revenue, for arrays."""
    return np.asarray(revenue, np.float64) - letter_count * cost_per_letter


def split_into_folds(dataset: ResponseDataset, seed: int) -> list[TrainValidationSplit]:
    return [
        (dataset.take_rows(~is_validation), dataset.take_rows(is_validation))
        for is_validation in dataset.split_folds(FOLD_COUNT, seed)
    ]


def fit_and_evaluate(
    dataset: ResponseDataset,
    splits: Sequence[TrainValidationSplit],
    features: Sequence[Feature],
    rule_columns: Sequence[int],
    cost_per_letter: float,
    seed: int,
) -> RevenueEvaluation:
    """Fit on `dataset`, and evaluate on `splits`. Each split repeats the tuning, so validation rows affect no fit.

    `rule_columns` are the indices of recency, frequency and amount, or empty if those are unavailable.
    """
    training_sets = [dataset, *(train for train, _ in splits)]
    (model, settings), *fits = map_in_threads(lambda train: fit_gift_model(train, features, seed), training_sets)
    predictions = [
        fit.predict(list(validation.rows.T.copy())) for (fit, _), (_, validation) in zip(fits, splits, strict=True)
    ]
    probabilities, expected_revenue = (np.concatenate(parts) for parts in zip(*predictions, strict=True))
    mailings = {"model": compute_net_revenue(expected_revenue, 1, cost_per_letter) > 0}
    if rule_columns:
        mailings["rule"] = np.concatenate(
            [select_by_rfm_rule(*split, rule_columns, cost_per_letter) for split in splits]
        )
    metrics = _compute_revenue_metrics(
        concatenate_datasets([validation for _, validation in splits]), probabilities, mailings, cost_per_letter, seed
    )
    return RevenueEvaluation(model, settings, metrics)


def select_by_rfm_rule(
    train: ResponseDataset, validation: ResponseDataset, columns: Sequence[int], cost_per_letter: float
) -> Labels:
    """Return the `validation` rows whose sum of RFM quintiles reaches the most profitable threshold on `train`."""

    def compute_rfm_scores(dataset: ResponseDataset) -> Doubles:
        total = np.zeros(len(dataset))
        for column, sign in zip(columns, (-1, 1, 1), strict=True):
            train_values, values = (
                np.nan_to_num(sign * source.rows[:, column], nan=-np.inf) for source in (train, dataset)
            )
            total += np.quantile(train_values, [0.2, 0.4, 0.6, 0.8], method="lower").searchsorted(values)
        return total

    train_scores = compute_rfm_scores(train)
    net_revenue = train.weights * _compute_letter_net_revenue(train, cost_per_letter)
    best_threshold = max(range(14), key=lambda threshold: net_revenue[train_scores >= threshold].sum())
    return compute_rfm_scores(validation) >= best_threshold


def _compute_revenue_metrics(
    dataset: ResponseDataset, probabilities: Floats, mailings: Mapping[str, Labels], cost_per_letter: float, seed: int
) -> dict[str, float]:
    """Return AUC, each mailing's net revenue per donor and the gain over everyone_net, with bootstrap intervals."""
    net_revenue = _compute_letter_net_revenue(dataset, cost_per_letter)
    _, ranks = np.unique(probabilities, return_inverse=True)
    net_by_metric = {f"{name}_net": net_revenue * is_mailed for name, is_mailed in mailings.items()}
    net_by_metric["everyone_net"] = net_revenue
    net_by_metric["gain"] = net_by_metric["model_net"] - net_revenue

    def compute_weighted_metrics(weights: Doubles) -> list[float]:
        return [
            *(float(values @ weights / weights.sum()) for values in net_by_metric.values()),
            compute_weighted_auc(ranks, dataset.responded, weights),
        ]

    # Cluster bootstrap: a donor is resampled with all of their letters.
    rng = np.random.default_rng(seed)
    donors, donor_indices = np.unique(dataset.donor_keys, return_inverse=True)
    resampled_metrics = [
        compute_weighted_metrics(
            dataset.weights * np.bincount(rng.integers(len(donors), size=len(donors)), None, len(donors))[donor_indices]
        )
        for _ in range(RESAMPLE_COUNT)
    ]
    lows, highs = np.quantile(resampled_metrics, [0.025, 0.975], axis=0)
    metrics = {"mailed_share": float(np.average(mailings["model"], weights=dataset.weights))}
    for name, estimate, low, high in zip(
        [*net_by_metric, "auc"], compute_weighted_metrics(dataset.weights), lows, highs, strict=True
    ):
        metrics |= {name: estimate, f"{name}_low": float(low), f"{name}_high": float(high)}
    return metrics


def _compute_letter_net_revenue(dataset: ResponseDataset, cost_per_letter: float) -> Doubles:
    """Return each letter's actual net revenue. A gift of unknown amount counts as the mean gift."""
    has_amount = dataset.amounts > 0
    mean_amount = dataset.amounts[has_amount].mean(dtype=np.float64) if has_amount.any() else 0
    revenue = np.where(has_amount, dataset.amounts.astype(np.float64), dataset.responded * mean_amount)
    return compute_net_revenue(revenue, 1, cost_per_letter)
