"""Model selection, confidence intervals, calibration and importance, on arrays."""

import numpy as np
import pytest
from sklearn.metrics import fbeta_score, roc_auc_score

from scoring.models.calibration import fit_calibration
from scoring.models.importance import compute_gain_fractions
from scoring.models.model_selection import (
    CrossValidationScore,
    compute_cross_validation_score,
    estimate_auc_difference,
    estimate_f_beta_difference,
    select_best_family,
)
from scoring.models.sample import Sample
from scoring.models.spec import Feature
from scoring.models.tuning import Trial, select_best_settings


@pytest.mark.parametrize(("scorecard", "expected"), [(0.745, "scorecard"), (0.735, "xgboost"), (0.76, "scorecard")])
def test_scorecard_is_selected_within_one_standard_error(scorecard, expected):
    cv_scores = {
        "scorecard": CrossValidationScore(scorecard, 0.05),
        "id3": CrossValidationScore(0.7, 0.1),
        "xgboost": CrossValidationScore(0.75, 0.01),
    }
    assert select_best_family(cv_scores) == expected


def test_tuning_selects_best_completed_trial():
    trials = [Trial("id3", {"a": 1}, 0.5), Trial("id3", {"a": 2}, 0.6), Trial("id3", {"a": 3}, None)]
    assert select_best_settings("id3", [*trials, Trial("xgboost", {"a": 4}, 0.9)]) == {"a": 2}


def test_interval_widths_match_sampling_variance():
    rng = np.random.default_rng(0)
    differences, cv_scores = [], []
    for _ in range(150):
        labels = rng.random(600) < 0.3
        better = labels + rng.normal(0, 0.7, 600)
        worse = better + rng.normal(0, 0.7, 600)
        cv_scores.append(compute_cross_validation_score(labels, better, 0.8, 0.5, 0))
        differences.append(
            (
                estimate_auc_difference(labels, worse, better),
                estimate_f_beta_difference(labels, worse > 0.8, better > 0.8, 0.5, 0),
            )
        )
    assert differences[-1][0].value == pytest.approx(roc_auc_score(labels, worse) - roc_auc_score(labels, better))
    f_betas = [fbeta_score(labels, scores > 0.8, beta=0.5) for scores in (worse, better)]
    assert differences[-1][1].value == pytest.approx(f_betas[0] - f_betas[1])
    standard_deviation = np.std([score.f_beta for score in cv_scores])
    assert np.mean([score.standard_error for score in cv_scores]) == pytest.approx(standard_deviation, rel=0.2)
    for metric in zip(*differences, strict=True):
        width = np.mean([difference.high - difference.low for difference in metric])
        assert width == pytest.approx(2 * 1.96 * np.std([difference.value for difference in metric]), rel=0.2)


def test_calibration_corrects_probabilities_and_preserves_ranking():
    rng = np.random.default_rng(0)
    probabilities = np.sort(rng.random(20_000))
    calibrated = fit_calibration(probabilities**3, rng.random(20_000) < probabilities)(probabilities**3)
    assert np.abs(calibrated - probabilities).mean() < 0.02
    assert 0 < calibrated[0] < calibrated[-1] < 1
    assert (np.diff(calibrated[::100]) > 0).all()


def test_subsample_retains_minimum_of_rare_class():
    sample = Sample(np.zeros((10_000, 1), np.float32), np.arange(10_000) < 20).subsample(100, 0)
    assert (sample.labels.sum(), len(sample)) == (10, 110)


def test_high_cardinality_feature_retains_its_importance():
    rng = np.random.default_rng(0)
    job, age = rng.integers(0, 500, 5_000), rng.random(5_000)
    train = Sample(np.column_stack([job, age]).astype(np.float32), 2 * (job % 2) + age + rng.normal(size=5_000) > 1.5)
    fractions = compute_gain_fractions(train, [Feature("job", tuple(map(str, range(500)))), Feature("age")], 0)
    assert sum(fraction for term, fraction in fractions.items() if term.column == 0) > 0.8
