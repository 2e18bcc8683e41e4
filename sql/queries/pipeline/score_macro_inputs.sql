-- The inputs from which models.score is generated, and models_key, the fingerprint of those last installed.
with in_use as materialized (
    from models.in_use
),

required_models as (
    select
        model_id,
        family,
        target,
        basis,
        true as is_population_model,
        run_id
    from models.models
    qualify model_id in (select in_use.model_id from in_use) or run_id = max(run_id) over ()
    union all
    select
        model_id,
        'scorecard' as family,
        target,
        basis,
        false as is_population_model,
        run_id
    from models.results_models
    where model_id in (select in_use.results_model_id from in_use)
)

select
    coalesce((select arg_max(family, run_id) from models.promotions), 'scorecard') as promoted,
    (select list(in_use order by list_name nulls last) from in_use) as lists,
    (select list(required_models order by model_id) from required_models) as models,
    models_key
from meta.installed_views
