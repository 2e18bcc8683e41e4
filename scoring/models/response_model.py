"""Fitting the two scorecards of a response model: the probability of a gift, and its amount.

Donor data is noisy, so a regularized linear model outperforms trees alone. Each scorecard starts as a ridge regression
on the binned columns, and shallow trees then add non-linearities and interactions. Cross-validation selects the ridge
penalty and the tree count, which may be 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xgboost
from scipy.special import logit, ndtr
from sklearn.linear_model import LogisticRegression, Ridge

from scoring.models.boosting import TREES_PER_CHECK, build_dmatrix
from scoring.models.lookup import Binner
from scoring.models.response_dataset import ResponseDataset
from scoring.models.scorecard import GiftModel, Scorecard
from scoring.models.scorecard_conversion import center_scorecard, convert_to_scorecard
from scoring.models.spec import Doubles, Feature, Floats, Labels

INNER_FOLDS = 4
MAX_ROWS = 50_000
MAX_TREES = 400
EARLY_STOPPING_ROUNDS = 40
PENALTIES = [10 ** (power / 2) for power in range(12, -1, -1)]
# A rarer value gets no indicator term, or the ridge would have thousands of columns. The trees can still use it.
MIN_BIN_FRACTION = 0.01
MAX_INDICATOR_TERMS = 400
# The ridge's prediction is the trees' base margin. A base_score of 0.5 converts to a scorecard base of 0.
TREE_PARAMS: dict[str, Any] = {
    "eta": 0.08,
    "min_child_weight": 10,
    "lambda": 30,
    "colsample_bytree": 0.5,
    "base_score": 0.5,
}


@dataclass(frozen=True)
class RegressionTask:
    objective: str
    depth: int
    bin_count: int
    max_z_score: float
    """Bin edges are at normal quantiles up to this z-score, so that the bins are finest in the tails."""
    build_ridge: Callable[[float], Any]
    compute_loss: Callable[[Doubles, Doubles], Doubles]


RESPONSE_TASK = RegressionTask(
    "binary:logistic",
    depth=2,
    bin_count=20,
    max_z_score=2.4,
    build_ridge=lambda penalty: LogisticRegression(alpha=penalty, max_iter=2000),
    compute_loss=lambda responded, log_odds: np.logaddexp(0, log_odds) - responded * log_odds,
)
# An amount is closely correlated with earlier amounts, so it gets many bins. Depth is 1 because pair tables of that
# size would be unreadable.
AMOUNT_TASK = RegressionTask(
    "reg:squarederror",
    depth=1,
    bin_count=64,
    max_z_score=3,
    build_ridge=Ridge,
    compute_loss=lambda log_amounts, margin: (log_amounts - margin) ** 2,
)


def fit_gift_model(
    dataset: ResponseDataset, features: Sequence[Feature], seed: int
) -> tuple[GiftModel, dict[str, Any]]:
    """Return the fitted model, and the hyperparameters that cross-validation selected."""
    dataset = dataset.subsample(MAX_ROWS, seed)
    responders = dataset.take_rows(dataset.amounts > 0)
    log_amounts = np.log(responders.amounts.astype(np.float64))
    response_scorecard, response_settings, _ = _fit_scorecard(
        RESPONSE_TASK, dataset, dataset.responded.astype(np.float64), features, seed
    )
    amount_scorecard, amount_settings, out_of_fold = _fit_scorecard(
        AMOUNT_TASK, responders, log_amounts, features, seed
    )
    oversampling = float(logit(dataset.responded.mean()) - logit(dataset.response_rate))
    # exp of a mean log underestimates the mean. Duan's smearing factor corrects the bias.
    smearing = float(np.log(np.exp(log_amounts - out_of_fold).mean()))
    model = GiftModel(
        replace(response_scorecard, base=response_scorecard.base - oversampling),
        replace(amount_scorecard, base=amount_scorecard.base + smearing),
    )
    return model, {"chance": response_settings, "size": amount_settings}


def _fit_scorecard(
    task: RegressionTask, dataset: ResponseDataset, target: Doubles, features: Sequence[Feature], seed: int
) -> tuple[Scorecard, dict[str, float], Doubles]:
    categorical_count = sum(feature.vocabulary is not None for feature in features)
    min_fraction = max(MIN_BIN_FRACTION, categorical_count / MAX_INDICATOR_TERMS)
    columns = [
        _BinnedColumn(task, feature, values, min_fraction)
        for feature, values in zip(features, dataset.rows.T, strict=True)
    ]
    design = np.hstack([column.terms[column.bins] for column in columns])
    codes = np.column_stack([column.codes[column.bins] for column in columns])
    folds = dataset.split_folds(INNER_FOLDS, seed)

    def compute_margins(ridge: Any) -> Doubles:
        return np.asarray(design @ ridge.coef_.ravel() + ridge.intercept_, np.float64)

    def select_out_of_fold(fold_margins: Sequence[Doubles]) -> Doubles:
        return np.select(folds, fold_margins)

    def compute_mean_loss(fold_margins: Sequence[Doubles]) -> float:
        return float(task.compute_loss(target, select_out_of_fold(fold_margins)).mean())

    # Try penalties in descending order, until two in a row do not reduce the loss.
    margins_by_penalty: dict[float, list[Doubles]] = {}
    for candidate_penalty in PENALTIES:
        margins_by_penalty[candidate_penalty] = [
            compute_margins(task.build_ridge(candidate_penalty).fit(design[~is_validation], target[~is_validation]))
            for is_validation in folds
        ]
        penalty = min(margins_by_penalty, key=lambda key: compute_mean_loss(margins_by_penalty[key]))
        if penalty > 5 * candidate_penalty and candidate_penalty < len(target) / 10:
            break

    params = TREE_PARAMS | {"objective": task.objective, "max_depth": task.depth, "seed": seed, "nthread": 1}
    fold_boosters = [
        _ResidualBooster(params, codes, features, target, base_margin, is_validation)
        for base_margin, is_validation in zip(margins_by_penalty[penalty], folds, strict=True)
    ]
    best_tree_count, best_margins = 0, margins_by_penalty[penalty]
    for tree_count in range(TREES_PER_CHECK, MAX_TREES + 1, TREES_PER_CHECK):
        fold_margins = [booster.add_trees(TREES_PER_CHECK) for booster in fold_boosters]
        if compute_mean_loss(fold_margins) < compute_mean_loss(best_margins):
            best_tree_count, best_margins = tree_count, fold_margins
        elif tree_count - best_tree_count >= EARLY_STOPPING_ROUNDS:
            break

    ridge = task.build_ridge(penalty).fit(design, target)
    final_booster = _ResidualBooster(
        params, codes, features, target, compute_margins(ridge), np.zeros(len(target), bool)
    )
    final_booster.add_trees(best_tree_count)
    scorecard = _combine_ridge_and_trees(columns, ridge, convert_to_scorecard(final_booster.booster, features, codes))
    return scorecard, {"penalty": penalty, "trees": best_tree_count}, select_out_of_fold(best_margins)


class _BinnedColumn:
    """A binned column (last bin: missing), with each bin's ridge `terms` and tree input `codes`."""

    def __init__(self, task: RegressionTask, feature: Feature, values: Floats, min_fraction: float) -> None:
        is_number = feature.vocabulary is None
        non_missing = values[~np.isnan(values)]
        self.edges = (
            _compute_bin_edges(task, non_missing)
            if is_number
            else np.arange(1, len(feature.vocabulary or ()), dtype=np.float32)
        )
        self.bins = Binner(self.edges).search_bins(values)
        row_counts = np.bincount(self.bins, minlength=len(self.edges) + 2)
        self.fractions = row_counts / len(values)
        self.codes = np.append(np.arange(len(row_counts) - 1), np.nan).astype(np.float32)
        terms = np.eye(len(row_counts)) - self.fractions
        has_term = (self.fractions >= min_fraction) & (np.isnan(self.codes) | (not is_number))
        linear_term = np.zeros(len(row_counts))
        if is_number and len(self.edges):
            # Log-odds are modelled as linear in a column's rank, and a log amount as linear in the column's log.
            log_sums = np.bincount(self.bins, np.sign(values) * np.log1p(np.abs(values)), len(row_counts))
            linear_term[:-1] = (
                log_sums / np.maximum(row_counts, 1) if task is AMOUNT_TASK else row_counts.cumsum() - row_counts / 2
            )[:-1]
            linear_term[:-1] -= np.average(linear_term[:-1], weights=row_counts[:-1])
            linear_term /= np.sqrt(linear_term**2 @ self.fractions) or 1
        self.terms = np.column_stack([linear_term, terms[:, has_term]])


def _compute_bin_edges(task: RegressionTask, non_missing: Floats) -> Floats:
    """Return bin edges that are observed values, so that no bin is empty."""
    distinct = np.unique(non_missing)
    if len(distinct) <= task.bin_count:
        return distinct[1:]
    quantiles = np.quantile(
        non_missing, ndtr(np.linspace(-task.max_z_score, task.max_z_score, task.bin_count - 1)), method="lower"
    )
    return np.unique(distinct[np.minimum(distinct.searchsorted(quantiles, "right"), len(distinct) - 1)])


class _ResidualBooster:
    """Trees boosted from `base_margin`, on the rows where `is_validation` is False."""

    def __init__(
        self,
        params: dict[str, Any],
        codes: Floats,
        features: Sequence[Feature],
        target: Doubles,
        base_margin: Doubles,
        is_validation: Labels,
    ) -> None:
        self._train_matrix = build_dmatrix(codes[~is_validation], features)
        self._full_matrix = build_dmatrix(codes, features)
        self._train_matrix.set_info(label=target[~is_validation], base_margin=base_margin[~is_validation])
        self._full_matrix.set_info(base_margin=base_margin)
        self.booster = xgboost.Booster(params, [self._train_matrix, self._full_matrix])

    def add_trees(self, tree_count: int) -> Doubles:
        """Add `tree_count` trees, and return the margins of all rows."""
        first_iteration = self.booster.num_boosted_rounds()
        for iteration in range(first_iteration, first_iteration + tree_count):
            self.booster.update(self._train_matrix, iteration)
        return self.booster.predict(self._full_matrix, output_margin=True).astype(np.float64)


def _combine_ridge_and_trees(columns: Sequence[_BinnedColumn], ridge: Any, trees: Scorecard) -> Scorecard:
    """Return the sum of `ridge` and `trees` as one scorecard over the bins of `columns`."""
    tree_bins = [Binner(edges).search_bins(column.codes) for edges, column in zip(trees.edges, columns, strict=True)]
    coefficients = np.split(ridge.coef_.ravel(), np.cumsum([column.terms.shape[1] for column in columns])[:-1])
    scorecard = Scorecard(
        trees.base + float(np.ravel(ridge.intercept_)[0]),
        [column.edges for column in columns],
        [
            column.terms @ column_coefficients + points[bins]
            for column, column_coefficients, points, bins in zip(
                columns, coefficients, trees.points, tree_bins, strict=True
            )
        ],
        {(x, y): table[np.ix_(tree_bins[x], tree_bins[y])] for (x, y), table in trees.pairs.items()},
    )
    scorecard = center_scorecard(scorecard, [column.fractions for column in columns])
    # A bin with no training rows, such as missing in a complete column, contributes 0 points.
    for index, column in enumerate(columns):
        scorecard.points[index][column.fractions == 0] = 0
    for (x, y), table in scorecard.pairs.items():
        table *= np.outer(columns[x].fractions > 0, columns[y].fractions > 0)
    return scorecard
