"""Feature importance: by split gain, and by permutation."""

from collections.abc import Sequence

import numpy as np
import xgboost
from sklearn.metrics import roc_auc_score

from scoring.models.boosting import build_dmatrix
from scoring.models.preprocessing import MAX_CATEGORIES, Term, fit_preprocessor
from scoring.models.sample import Sample
from scoring.models.spec import Feature, Predictor

MAX_PERMUTATION_ROWS = 10_000
# Untuned gradient boosting, as scikit-learn defines it.
TREE_COUNT = 100
PARAMS = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.1, "nthread": 1}


def compute_gain_fractions(train: Sample, features: Sequence[Feature], seed: int) -> dict[Term, float]:
    """Return each term's fraction of the total split gain of gradient boosting, the study's measure.

    A feature with more than MAX_CATEGORIES values is one native categorical term, since pooling its rare values would
    hide most of its importance.
    """
    native_columns = [index for index, feature in enumerate(features) if len(feature.vocabulary or ()) > MAX_CATEGORIES]
    preprocessor, design = fit_preprocessor(train.rows, features, "none")
    term_indices = [index for index, term in enumerate(preprocessor.terms) if term.column not in native_columns]
    terms = [preprocessor.terms[index] for index in term_indices]
    inputs = np.column_stack([design[:, term_indices], train.rows[:, native_columns]])
    matrix = build_dmatrix(
        inputs, [*(Feature(term.name) for term in terms), *(features[index] for index in native_columns)], train.labels
    )
    terms += [Term(index, "category", features[index].name) for index in native_columns]
    total_gains = xgboost.train(PARAMS | {"seed": seed}, matrix, TREE_COUNT).get_score(importance_type="total_gain")
    gains = np.array([total_gains.get(f"f{index}", 0.0) for index in range(len(terms))])
    return dict(zip(terms, (gains / (gains.sum() or 1)).tolist(), strict=True))


def compute_permutation_importance(predictor: Predictor, test: Sample, seed: int) -> list[float]:
    """Return the decrease in AUC on `test` when each column in turn is permuted."""
    sample = test.subsample(MAX_PERMUTATION_ROWS, seed)
    columns, rng = sample.columns, np.random.default_rng(seed)
    baseline_auc = roc_auc_score(sample.labels, predictor.predict(columns))
    permutations = (
        [*columns[:index], rng.permutation(column), *columns[index + 1 :]] for index, column in enumerate(columns)
    )
    return [
        float(baseline_auc - roc_auc_score(sample.labels, predictor.predict(permuted_columns)))
        for permuted_columns in permutations
    ]
