-- The scorecards of a list's history models that a later fit to the same target and label source has replaced.
-- Grain: one row per scorecard.
with current_models as (
    select arg_max(model_id, run_id) as model_id
    from models.results_models
    where list_name = $list_name
    group by target, labels
    union
    select model_id from models.results_choices
)

select unnest([results_models.model_id, results_models.size_model_id]) as model_id
from models.results_models
anti join current_models on results_models.model_id = current_models.model_id
where results_models.list_name = $list_name
