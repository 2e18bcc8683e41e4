"""Storing a comparison's feature importance and logistic coefficients."""

import numpy as np

from scoring.analysis.comparison_data import ComparisonData
from scoring.analysis.stored_comparison import TOP_FEATURE_COUNT
from scoring.models.coefficients import estimate_coefficients
from scoring.models.importance import compute_gain_fractions
from scoring.models.preprocessing import is_skewed
from scoring.models.sample import Sample
from scoring.storage import Database


def store_importance(db: Database, comparison_id: int, data: ComparisonData) -> list[int]:
    """Store the term gains, and return the indices of the top five features.

    These select a model's features, so they are computed from the training rows only.
    """
    gains = [
        {"column_name": data.features[term.column].name, "term": term.name, "share": fraction}
        for term, fraction in compute_gain_fractions(data.train, data.features, data.seed).items()
    ]
    db.insert_rows("models.term_gains", gains, comparison_id=comparison_id)
    query = "select column_name from models.importance where comparison_id = $id and rank <= $max_rank"
    top_names = db.fetch_column(query, id=comparison_id, max_rank=TOP_FEATURE_COUNT)
    return [index for index, feature in enumerate(data.features) if feature.name in top_names]


def store_coefficients(db: Database, comparison_id: int, data: ComparisonData) -> None:
    """Store coefficients fitted on all rows, as in the study. They are descriptive, and select nothing."""
    population = Sample(np.r_[data.train.rows, data.test.rows], np.r_[data.train.labels, data.test.labels])
    skewed = [
        index
        for index, feature in enumerate(data.features)
        if feature.vocabulary is None and is_skewed(population.rows[:, index])
    ]
    scopes = {"all": list(range(len(data.features)))} | ({"skewed": skewed} if skewed else {})
    for scope, columns in scopes.items():
        features = [data.features[index] for index in columns]
        for transform in ("none", "log1p"):
            estimates = estimate_coefficients(
                population.select_columns(columns), features, use_log1p=transform == "log1p"
            )
            rows = [
                {"column_name": term and features[term.column].name, "term": term.name if term else "(intercept)"}
                | {"coefficient": estimate.value, "low": estimate.low, "high": estimate.high}
                for term, estimate in estimates.items()
            ]
            db.insert_rows("models.coefficients", rows, comparison_id=comparison_id, scope=scope, transform=transform)
