-- Every model's metrics at its own threshold (cut): on its training rows (train), out of fold (cv) and held out (test).
-- Only models with the same comparison_id were evaluated on the same rows. It is null for a model fitted to score
-- lists.
-- Grain: one row per model and split.
with all_models as (
    select
        model_id,
        family,
        (recipe ->> 'beta')::double as beta,
        cut
    from models.models
    union all by name
    select
        candidates.* exclude (column_names, settings, standard_error),
        comparisons.beta
    from models.candidates
    inner join models.comparisons on candidates.comparison_id = comparisons.comparison_id
)

select
    all_models.model_id,
    all_models.family,
    evaluations.* exclude (model_id),
    true_positives + false_positives + false_negatives + true_negatives as people,
    (true_positives + false_negatives) / people as base_rate,
    all_models.* exclude (model_id, family)
from all_models
inner join models.evaluations on all_models.model_id = evaluations.model_id
