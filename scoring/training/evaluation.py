"""Evaluation of a fitted model: its metrics, and test-row counts by score band and by protected group."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import process_time

import numpy as np

from scoring.models.fitting import FitResult
from scoring.models.metrics import compute_metrics
from scoring.models.sample import Sample
from scoring.models.spec import Feature, Floats, Labels
from scoring.storage import Database, Row

# The bands are quantiles, so that a curve has most points where scores are dense.
BAND_COUNT = 200
# Each multiple of 0.1 also starts a band, so that models.calibration can aggregate whole bands.
DECILE_BOUNDS = np.arange(10, dtype=np.float32) / 10


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, dict[str, float]]
    """The columns of models.evaluations, by split."""
    test_scores: Floats
    predict_seconds: float


def evaluate_model(fit_result: FitResult, train: Sample, test: Sample, beta: float) -> Evaluation:
    """Compute the metrics of the train, cv and test splits, and time the prediction of `test`."""
    train_scores = fit_result.predictor.predict(train.columns)
    start_seconds = process_time()
    test_scores = fit_result.predictor.predict(test.columns)
    predict_seconds = process_time() - start_seconds
    splits = {"train": (train, train_scores), "cv": (train, fit_result.out_of_fold), "test": (test, test_scores)}
    metrics = {
        split: compute_metrics(sample.labels, scores, fit_result.threshold, beta)
        for split, (sample, scores) in splits.items()
    }
    return Evaluation(metrics, test_scores, predict_seconds)


def store_holdout_counts(
    db: Database, model_id: str, labels: Labels, scores: Floats, threshold: float, protected: Mapping[Feature, Floats]
) -> None:
    """Insert the counts of the test rows into models.score_bands and models.group_counts."""
    band_starts = np.union1d(np.quantile(scores, np.arange(BAND_COUNT) / BAND_COUNT, method="lower"), DECILE_BOUNDS)
    lowest_scores = band_starts[band_starts.searchsorted(scores, "right") - 1]
    bands = _sum_by_key(lowest_scores, high_earners=labels, score_sum=scores)
    db.insert_rows(
        "models.score_bands", [row | {"lowest_score": lowest_score} for lowest_score, row in bands], model_id=model_id
    )

    is_selected = scores >= np.float32(threshold)
    groups = [
        row | {"column_name": feature.name, "value": _decode_value(feature, code)}
        for feature, codes in protected.items()
        for code, row in _sum_by_key(codes, high_earners=labels, chosen=is_selected, hits=is_selected & labels)
    ]
    db.insert_rows("models.group_counts", groups, model_id=model_id)


def _sum_by_key(keys: Floats, **weights: Floats | Labels) -> list[tuple[float, Row]]:
    """Return each distinct key with its row count, as `people`, and the sum of each array in `weights`."""
    distinct_keys, key_indices, row_counts = np.unique(keys, return_inverse=True, return_counts=True)
    sums = {"people": row_counts} | {name: np.bincount(key_indices, weight) for name, weight in weights.items()}
    return [(float(key), {name: sums[name][index].item() for name in sums}) for index, key in enumerate(distinct_keys)]


def _decode_value(feature: Feature, code: float) -> str | None:
    if np.isnan(code):
        return None
    return f"{code:g}" if feature.vocabulary is None else feature.vocabulary[int(code)]
