"""Fitting, evaluating and storing a population model."""

from statistics import fmean

from scoring.models.fitting import fit_model
from scoring.models.importance import compute_permutation_importance
from scoring.models.sample import Sample
from scoring.models.spec import ModelSpec, mask_values
from scoring.storage import Run
from scoring.targets import get_population_target
from scoring.targets.feature_sets import build_population_features
from scoring.training.dataset import build_protected_features, split_population
from scoring.training.evaluation import evaluate_model, store_holdout_counts
from scoring.training.missing_columns import estimate_auc_gains
from scoring.training.model_planning import get_usable_columns
from scoring.training.predictor_storage import store_predictor
from scoring.training.registry import compute_model_id, is_stored, store_model

COPIES_PER_MASK_FRACTION = 12
MAX_COPIES = 3
MAX_COPIED_ROWS = 120_000


def fit_and_store_model(run: Run, spec: ModelSpec) -> str:
    """Fit `spec` unless it is stored, and return the model id. The test rows do not influence the fit."""
    db = run.db
    model_id = compute_model_id(db, spec)
    if is_stored(db, model_id):
        return model_id
    run.progress("Training", None)
    usable_features = build_population_features(db, get_usable_columns(run))
    protected_features = build_protected_features(db)
    all_features = list(dict.fromkeys(usable_features + protected_features))
    samples = split_population(db, all_features, spec.seed)
    used_indices = [index for index, feature in enumerate(usable_features) if feature.name in spec.blank_shares]
    features = [usable_features[index] for index in used_indices]
    mask_fractions = [spec.blank_shares.get(feature.name, 0) for feature in usable_features]
    masked_train, masked_test = (
        Sample(mask_values(sample.rows[:, : len(usable_features)], mask_fractions, spec.seed + offset), sample.labels)
        for offset, sample in enumerate(samples)
    )
    train, test = masked_train.select_columns(used_indices), masked_test.select_columns(used_indices)

    # Masking discards values. Further copies of the rows with other masks recover most of them.
    used_fractions = [mask_fractions[index] for index in used_indices]
    copy_count = min(round(COPIES_PER_MASK_FRACTION * fmean(used_fractions)), MAX_COPIES, MAX_COPIED_ROWS // len(train))
    augmented_rows = [
        mask_values(samples[0].rows[:, used_indices], used_fractions, spec.seed + 2 + copy_index)
        for copy_index in range(copy_count)
    ]
    fit_result = fit_model(spec, train, features, lambda step: run.progress(f"Training: {step}", None), augmented_rows)
    evaluation = evaluate_model(fit_result, train, test, spec.beta)
    target = get_population_target()
    store_model(
        run,
        model_id,
        spec,
        features,
        fit_result.settings,
        fit_result.threshold,
        evaluation.metrics,
        target=target.name,
        basis=target.basis,
    )
    store_predictor(db, model_id, fit_result.predictor, features)
    protected_columns = {feature: samples[1].rows[:, all_features.index(feature)] for feature in protected_features}
    store_holdout_counts(db, model_id, test.labels, evaluation.test_scores, fit_result.threshold, protected_columns)
    importances = zip(features, compute_permutation_importance(fit_result.predictor, test, spec.seed), strict=True)
    db.insert_rows(
        "models.reliance",
        [{"column_name": feature.name, "auc_loss": loss} for feature, loss in importances],
        model_id=model_id,
    )
    run.progress("Evaluating the columns that the list lacks", None)
    db.insert_rows(
        "models.missing_columns",
        estimate_auc_gains(masked_train, usable_features, used_indices, spec.seed),
        model_id=model_id,
    )
    return model_id
