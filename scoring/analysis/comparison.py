"""Comparing every family on the same rows and folds.

The models are stored in models.candidates. Scoring reads only models.models, so a comparison changes no score.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from scoring.analysis.column_importance import store_coefficients, store_importance
from scoring.analysis.comparison_data import ComparisonData, load_comparison_data
from scoring.analysis.stored_comparison import TOP_FEATURE_COUNT
from scoring.errors import AlmonerError
from scoring.lists.population import compute_population_key
from scoring.models.fitting import FitResult, fit_model
from scoring.models.model_selection import (
    CrossValidationScore,
    compute_cross_validation_score,
    estimate_auc_difference,
    estimate_f_beta_difference,
    select_best_family,
)
from scoring.models.scorecard import Scorecard
from scoring.models.spec import FAMILY_TITLES, Feature, ModelSpec
from scoring.models.tuning import Trial, select_best_settings, tune_families
from scoring.storage import Database, Row, Run
from scoring.training.evaluation import Evaluation, evaluate_model, store_holdout_counts
from scoring.training.registry import get_library_versions, store_metrics
from scoring.training.scorecard_storage import store_scorecard

MIN_ROWS = 100


@dataclass(frozen=True)
class _Candidate:
    spec: ModelSpec
    features: list[Feature]
    fit: FitResult
    cv_score: CrossValidationScore
    evaluation: Evaluation


def compare_families(run: Run, *, is_study: bool, budget_seconds: float, max_rows: int) -> int:
    """Tune, fit, evaluate and store every family, and return the comparison_id."""
    if not 0 <= budget_seconds < float("inf"):
        raise AlmonerError(
            f"--budget must be a finite number of seconds, at least 0; got {budget_seconds:g}. Pass 0 to skip tuning."
        )
    if max_rows < MIN_ROWS:
        raise AlmonerError(f"--rows must be at least {MIN_ROWS}; got {max_rows}.")
    db = run.db
    comparison_id = db.get_next_id("models.comparisons", "comparison_id")
    data = load_comparison_data(run, is_study=is_study, max_rows=max_rows)
    comparison_row = {
        "run_id": run.run_id,
        "population_key": compute_population_key(db),
        "is_study": is_study,
        "people": data.population_size,
        "train_rows": len(data.train),
        "test_rows": len(data.test),
        "beta": data.beta,
        "seed": data.seed,
        "budget_seconds": budget_seconds,
        "library_versions": get_library_versions(),
    }
    db.insert_rows("models.comparisons", [comparison_row], comparison_id=comparison_id)

    run.progress("Tuning", 0)
    trials = tune_families(
        data.train,
        data.features,
        data.beta,
        data.seed,
        budget_seconds,
        lambda fraction: run.progress("Tuning", fraction),
    )
    db.insert_rows("models.trials", [asdict(trial) for trial in trials], comparison_id=comparison_id)

    candidates = {}
    for index, (family, title) in enumerate(FAMILY_TITLES.items()):
        run.progress(f"Cross-validating: {title}", index / len(FAMILY_TITLES))
        candidates[family] = _fit_candidate(data, family, trials, range(len(data.features)))
    winner = candidates[select_best_family({family: candidate.cv_score for family, candidate in candidates.items()})]
    for candidate in candidates.values():
        _store_candidate(db, comparison_id, data, candidate, winner)

    run.progress("Refitting on the top five", None)
    top_five = store_importance(db, comparison_id, data)
    if len(data.features) > TOP_FEATURE_COUNT:
        _store_candidate(db, comparison_id, data, _fit_candidate(data, winner.spec.family, trials, top_five), winner)
    run.progress("Estimating coefficients", None)
    store_coefficients(db, comparison_id, data)
    return comparison_id


def _fit_candidate(data: ComparisonData, family: str, trials: Sequence[Trial], columns: Sequence[int]) -> _Candidate:
    features = [data.features[index] for index in columns]
    train, test = data.train.select_columns(columns), data.test.select_columns(columns)
    spec = ModelSpec(
        family, {feature.name: 0 for feature in features}, data.beta, data.seed, select_best_settings(family, trials)
    )
    fit = fit_model(spec, train, features, lambda _: None)
    cv_score = compute_cross_validation_score(train.labels, fit.out_of_fold, fit.threshold, data.beta, data.seed)
    return _Candidate(spec, features, fit, cv_score, evaluate_model(fit, train, test, data.beta))


def _store_candidate(
    db: Database, comparison_id: int, data: ComparisonData, candidate: _Candidate, winner: _Candidate
) -> None:
    spec, fit, evaluation = candidate.spec, candidate.fit, candidate.evaluation
    is_top_five = candidate.features != data.features
    model_id = f"{spec.family}-c{comparison_id}{'-top5' if is_top_five else ''}"
    row = {
        "family": spec.family,
        "is_top_five": is_top_five,
        "is_winner": candidate is winner,
        "column_names": list(spec.blank_shares),
        "settings": spec.settings,
        "cut": fit.threshold,
        "standard_error": candidate.cv_score.standard_error,
        "fit_seconds": fit.fit_seconds,
        "predict_seconds": evaluation.predict_seconds,
    }
    db.insert_rows("models.candidates", [row], model_id=model_id, comparison_id=comparison_id)
    store_metrics(db, model_id, evaluation.metrics)
    store_holdout_counts(db, model_id, data.test.labels, evaluation.test_scores, fit.threshold, data.protected)
    if isinstance(fit.predictor, Scorecard) and not is_top_five:
        store_scorecard(db, model_id, fit.predictor, candidate.features)  # For the report's curves.
    if candidate is not winner:
        db.insert_rows("models.differences", _build_difference_rows(data, candidate, winner), model_id=model_id)


def _build_difference_rows(data: ComparisonData, *pair: _Candidate) -> list[Row]:
    rows = []
    for split, labels in (("cv", data.train.labels), ("test", data.test.labels)):
        scores = [
            candidate.fit.out_of_fold if split == "cv" else candidate.evaluation.test_scores for candidate in pair
        ]
        is_selected, is_selected_by_other = (
            candidate_scores >= np.float32(candidate.fit.threshold)
            for candidate_scores, candidate in zip(scores, pair, strict=True)
        )
        estimates = {
            "f_beta": estimate_f_beta_difference(labels, is_selected, is_selected_by_other, data.beta, data.seed),
            "auc": estimate_auc_difference(labels, *scores),
        }
        rows += [
            {"split": split, "metric": metric, "difference": estimate.value, "low": estimate.low, "high": estimate.high}
            for metric, estimate in estimates.items()
        ]
    return rows
