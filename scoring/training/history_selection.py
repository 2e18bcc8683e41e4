"""Model selection for a target that is trained on a list's own history."""

from dataclasses import dataclass, replace

import numpy as np

from scoring.models.response_dataset import ResponseDataset, concatenate_datasets
from scoring.storage import compute_fingerprint
from scoring.targets.feature_sets import list_prediction_columns
from scoring.targets.types import FeatureSet, HistoryTarget, LabelSource, ListContext, TrainingSet
from scoring.training.history_models import (
    HistoryFitResult,
    HistoryModelRecord,
    ModelSelection,
    has_scorecard,
    store_history_model,
    store_model_selection,
)
from scoring.training.snapshots import read_training_set
lazy from scoring.models.revenue import fit_and_evaluate, split_into_folds

# With fewer donors in either class, the held-out revenue that selects a model is mostly noise.
MIN_CLASS_SIZE = 25
MIN_NEW_DONORS = 100


@dataclass(frozen=True)
class _Candidate:
    model_id: str
    target: HistoryTarget
    source: LabelSource
    training_set: TrainingSet
    feature_sets: list[FeatureSet]


def select_history_model(context: ListContext, target: HistoryTarget) -> ModelSelection:
    """Select the first candidate that beats the baseline or, if none does, the first that can be fitted."""
    db, model_ids, skip_reasons = context.run.db, [], []
    for candidate in _list_candidates(context, target):
        if skip_reason := candidate.training_set.skip_reason or _ensure_candidate_fitted(context, candidate):
            skip_reasons.append(skip_reason)
            continue
        model_ids.append(candidate.model_id)
        selection = store_model_selection(db, context.list_name, target.name, candidate.model_id)
        if selection.is_better:
            return selection
    if model_ids:
        return store_model_selection(db, context.list_name, target.name, model_ids[0])
    return store_model_selection(db, context.list_name, target.name, None, " ".join(skip_reasons))


def _list_candidates(context: ListContext, target: HistoryTarget) -> list[_Candidate]:
    """Order the candidates by descending responder count, with those of proxy labels last."""
    candidates = [
        _build_candidate(context, target, source, training_set)
        for source in target.labels
        if source.has_data(context) and (training_set := source.build_training_set(context, target))
    ]
    return sorted(
        candidates, key=lambda candidate: (candidate.source.is_proxy, -candidate.training_set.responder_count)
    )


def _build_candidate(
    context: ListContext, target: HistoryTarget, source: LabelSource, training_set: TrainingSet
) -> _Candidate:
    """Apply `leave_out`, and derive the model id from everything that the fit depends on."""
    run, settings = context.run, context.run.settings
    features = [feature for feature in training_set.features if feature.name not in settings.model.leave_out]
    feature_sets = [
        feature_set
        for feature_set in target.list_available_feature_sets(context, source)
        if not feature_set.upstream_target or set(feature_set.list_features(run)) & set(features)
    ]
    upstream_ids = [context.model_ids[name] for feature_set in feature_sets if (name := feature_set.upstream_target)]
    inputs = source.name, training_set.state, features, " ".join(upstream_ids) or False, settings.model.seed
    model_id = f"{target.basis}-{compute_fingerprint(context.list_name, inputs, settings.outreach.cost_per_letter)[:8]}"
    return _Candidate(model_id, target, source, replace(training_set, features=features), feature_sets)


def _ensure_candidate_fitted(context: ListContext, candidate: _Candidate) -> str | None:
    """Fit and store the candidate unless it is stored already. Return the skip reason if it cannot be fitted."""
    if not candidate.training_set.features:
        return "[model] leave_out in almoner.toml excludes every feature of the response model."
    if has_scorecard(context.run.db, candidate.model_id):
        return None
    dataset, holdout = read_training_set(context, candidate.training_set, candidate.feature_sets)
    name = candidate.source.name
    if skip_reason := _check_class_sizes(dataset, name) or _check_class_sizes(holdout, f"{name}'s last window"):
        return skip_reason
    context.run.progress(f"Training on the {name} of {context.list_name}", None)
    store_history_model(context.run, _fit_model(context, candidate, dataset, holdout))
    return None


def _fit_model(
    context: ListContext, candidate: _Candidate, dataset: ResponseDataset, holdout: ResponseDataset | None
) -> HistoryFitResult:
    run, training_set, baseline = context.run, candidate.training_set, candidate.target.baseline
    seed, cost_per_letter = run.settings.model.seed, run.settings.outreach.cost_per_letter
    names = [feature.name for feature in training_set.features]
    has_rule = baseline.feature_set in candidate.feature_sets and set(baseline.rule_columns) <= set(names)
    rule_indices = [names.index(name) for name in baseline.rule_columns if has_rule]
    if holdout is None:
        splits, validation = split_into_folds(dataset, seed), dataset
    else:
        splits, validation, dataset = [(dataset, holdout)], holdout, concatenate_datasets([dataset, holdout])
    evaluation = fit_and_evaluate(dataset, splits, training_set.features, rule_indices, cost_per_letter, seed)
    prediction_columns = list_prediction_columns(run, candidate.feature_sets)
    is_new_donor = np.isnan(dataset.rows[:, [name not in prediction_columns for name in names]]).all(axis=1)
    record = HistoryModelRecord(
        model_id=candidate.model_id,
        size_model_id=f"{candidate.model_id}-size",
        list_name=context.list_name,
        target=candidate.target.name,
        basis=candidate.target.basis,
        label_source=candidate.source.name,
        validation_description=training_set.validation_description,
        validation_row_count=len(validation),
        responder_count=int(validation.responded.sum()),
        response_rate=validation.response_rate,
        cost_per_letter=cost_per_letter,
        scores_new_donors=bool(is_new_donor.sum() >= MIN_NEW_DONORS),
        missing_headers=list(training_set.missing_headers),
        seed=seed,
    )
    return HistoryFitResult(record, evaluation.model, training_set.features, evaluation.settings, evaluation.metrics)


def _check_class_sizes(dataset: ResponseDataset | None, description: str) -> str | None:
    """Return a skip reason if either class has fewer than MIN_CLASS_SIZE donors."""
    if dataset is None:
        return None
    positive_count = len(np.unique(dataset.donor_keys[dataset.amounts > 0]))
    negative_count = len(np.unique(dataset.donor_keys[~dataset.responded]))
    if min(positive_count, negative_count) >= MIN_CLASS_SIZE:
        return None
    return (
        f"In the {description}, {positive_count:,} gave and {negative_count:,} did not. "
        f"Learning needs {MIN_CLASS_SIZE} of each."
    )
