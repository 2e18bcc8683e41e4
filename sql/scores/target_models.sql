-- scores.scoring_models with the basis of each model. A stored prediction joins to its model by scoring and target.
-- Grain: one row per scoring and target.
select
    scoring_models.scoring_id,
    scoring_models.target,
    scoring_models.model_id,
    coalesce(models.basis, results_models.basis) as basis
from scores.scoring_models
left join models.models on scoring_models.model_id = models.model_id
left join models.results_models on scoring_models.model_id = results_models.model_id
