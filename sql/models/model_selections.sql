-- The model selected for each target that is trained on a list's own history, or the skip_reason for having none.
-- is_better is true if its held-out net revenue beat mailing everyone and the baseline rule, if there is one.
-- Grain: one row per list and target that has labels.
select
    choices.list_name,
    choices.target,
    choices.model_id,
    coalesce(choices.model_id = scoring_models.model_id, false) as is_in_use,
    coalesce(models.model_net > greatest(models.everyone_net, models.rule_net), false) as is_better,
    choices.obstacle as skip_reason,
    models.* exclude (model_id, list_name, target, basis, scores_new_donors, settings, seed, library_versions)
from models.results_choices as choices
left join models.results_models as models on choices.model_id = models.model_id
left join scores.current_scorings as scorings on choices.list_name = scorings.list_name
left join scores.scoring_models
    on scorings.scoring_id = scoring_models.scoring_id and choices.target = scoring_models.target
