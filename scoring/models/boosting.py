"""Fitting depth-2 XGBoost, with the tree count selected by cross-validation."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import thread_time
from typing import Any

import numpy as np
import xgboost

from scoring.models.metrics import compute_log_loss
from scoring.models.sample import FOLDS, Indices, split_stratified_folds
from scoring.models.scorecard import get_cpu_count
from scoring.models.spec import Feature, Floats, Labels

MAX_TREES = 3000
TREES_PER_CHECK = 10
EARLY_STOPPING_ROUNDS = 50

# One thread per booster makes the model independent of the core count; the folds run in parallel instead. max_bin is
# high because individual capital gain amounts are predictive.
PARAMS: dict[str, Any] = {
    "objective": "binary:logistic",
    "max_depth": 2,
    "eta": 0.3,
    "max_bin": 1024,
    "max_cat_to_onehot": 1,
    "nthread": 1,
}


@dataclass(frozen=True)
class BoostingResult:
    booster: xgboost.Booster
    settings: dict[str, Any]
    out_of_fold: Floats
    fit_seconds: float


def get_feature_types(features: Sequence[Feature]) -> list[str]:
    """Return XGBoost's type of each feature. Categories are passed as codes, because XGBoost's recoding of pandas
    categories scores some incorrectly.
    """
    return ["q" if feature.vocabulary is None else "c" for feature in features]


def build_dmatrix(rows: Floats, features: Sequence[Feature], labels: Labels | None = None) -> xgboost.DMatrix:
    return xgboost.DMatrix(rows, labels, feature_types=get_feature_types(features), enable_categorical=True, nthread=1)


def fit_booster(
    rows: Floats, labels: Labels, features: Sequence[Feature], tree_count: int, seed: int
) -> xgboost.Booster:
    return xgboost.train(PARAMS | {"seed": seed}, build_dmatrix(rows, features, labels), tree_count)


def fit_booster_with_cross_validation(
    masked_copies: Sequence[Floats],
    labels: Labels,
    features: Sequence[Feature],
    seed: int,
    on_progress: Callable[[int], None],
) -> BoostingResult:
    """Select the tree count by early stopping on out-of-fold log loss, then fit on all rows.

    `masked_copies` hold the same rows with different cells masked. All are trained on; only the first is validated on.
    """
    splits, rows = split_stratified_folds(labels, seed), masked_copies[0]

    def stack_copies(indices: Indices) -> tuple[Floats, Labels]:
        return np.vstack([copy[indices] for copy in masked_copies]), np.tile(labels[indices], len(masked_copies))

    folds = [
        _FoldBooster(*stack_copies(train_indices), rows[validation_indices], features, seed)
        for train_indices, validation_indices in splits
    ]
    best_loss, best_tree_count, best_scores = np.inf, 0, np.empty(0, np.float32)
    with ThreadPoolExecutor(get_cpu_count()) as executor:
        for tree_count in range(TREES_PER_CHECK, MAX_TREES + 1, TREES_PER_CHECK):
            scores = np.empty(len(rows), np.float32)
            for (_, validation_indices), fold_scores in zip(
                splits, executor.map(_FoldBooster.add_trees, folds), strict=True
            ):
                scores[validation_indices] = fold_scores
            if (loss := compute_log_loss(labels, scores)) < best_loss:
                best_loss, best_tree_count, best_scores = loss, tree_count, scores
            elif tree_count - best_tree_count >= EARLY_STOPPING_ROUNDS:
                break
            on_progress(tree_count)
    start_time = thread_time()
    booster = fit_booster(*stack_copies(np.arange(len(rows))), features, best_tree_count, seed)
    return BoostingResult(
        booster, PARAMS | {"trees": best_tree_count, "folds": FOLDS}, best_scores, thread_time() - start_time
    )


class _FoldBooster:
    def __init__(
        self, rows: Floats, labels: Labels, validation_rows: Floats, features: Sequence[Feature], seed: int
    ) -> None:
        self._train_matrix = build_dmatrix(rows, features, labels)
        self._validation_matrix = build_dmatrix(validation_rows, features)
        self._booster = xgboost.Booster(PARAMS | {"seed": seed}, [self._train_matrix, self._validation_matrix])

    def add_trees(self) -> Floats:
        """Add TREES_PER_CHECK trees, and return the scores of the validation rows."""
        tree_count = self._booster.num_boosted_rounds()
        for iteration in range(tree_count, tree_count + TREES_PER_CHECK):
            self._booster.update(self._train_matrix, iteration)
        return self._booster.predict(self._validation_matrix)
