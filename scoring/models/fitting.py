"""Fitting any family: cross-validation, calibration, and a decision threshold selected out of fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import thread_time
from typing import Any

import numpy as np

from scoring.models.boosting import fit_booster_with_cross_validation
from scoring.models.metrics import find_best_threshold
from scoring.models.sample import Indices, Sample, split_stratified_folds
from scoring.models.scorecard_conversion import convert_to_scorecard
from scoring.models.spec import FAMILY_TITLES, SCORECARD, Feature, Floats, ModelSpec, Predictor

# Lazy, so that fitting a scorecard does not import the libraries of the other families.
lazy from scoring.models.calibrated_model import CalibratedModel, Ranker, fit_ranker
lazy from scoring.models.calibration import fit_calibration
lazy from scoring.models.threads import map_in_threads


@dataclass(frozen=True)
class FitResult:
    predictor: Predictor
    settings: dict[str, Any]
    out_of_fold: Floats
    threshold: float
    fit_seconds: float
    """CPU time of one fit on all training rows, excluding cross-validation."""


def fit_model(
    spec: ModelSpec,
    train: Sample,
    features: Sequence[Feature],
    on_step: Callable[[str], None],
    masked_copies: Sequence[Floats] = (),
) -> FitResult:
    """Fit the family of `spec` on `train` only. `masked_copies` are the training rows with other cells masked."""
    if spec.family != SCORECARD:
        on_step(FAMILY_TITLES[spec.family])
        return _fit_calibrated_model(spec, train, features)
    boosting = fit_booster_with_cross_validation(
        [train.rows, *masked_copies],
        train.labels,
        features,
        spec.seed,
        lambda tree_count: on_step(f"{tree_count} trees"),
    )
    threshold = find_best_threshold(train.labels, boosting.out_of_fold, spec.beta)
    scorecard = convert_to_scorecard(boosting.booster, features, train.rows)
    return FitResult(scorecard, boosting.settings, boosting.out_of_fold, threshold, boosting.fit_seconds)


def _fit_calibrated_model(spec: ModelSpec, train: Sample, features: Sequence[Feature]) -> FitResult:
    scores = np.empty(len(train))

    def fit_fold(split: tuple[Indices, Indices] | None) -> tuple[Ranker, float]:
        start_time = thread_time()
        fold_train = train if split is None else train.take_rows(split[0])
        ranker = fit_ranker(spec.family, spec.settings, fold_train, features, spec.seed)
        if split is not None:
            scores[split[1]] = ranker.compute_scores(train.take_rows(split[1]).columns)
        return ranker, thread_time() - start_time

    (ranker, seconds), *_ = map_in_threads(fit_fold, [None, *split_stratified_folds(train.labels, spec.seed)])
    calibration = fit_calibration(scores, train.labels)
    out_of_fold = calibration(scores)
    threshold = find_best_threshold(train.labels, out_of_fold, spec.beta)
    return FitResult(CalibratedModel(ranker, calibration), spec.settings, out_of_fold, threshold, seconds)
