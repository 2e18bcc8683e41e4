-- The models that models.score uses for each list: those of its latest scoring or, if it has none, the newest. The row
-- with a null list_name is the default: the models of the list main, or else of the most recently scored list.
-- Grain: one row per list, plus the default.
with newest as (
    select arg_max(model_id, run_id) as model_id from models.models
),

lists as (
    select
        sources.list_name,
        scorings.scoring_id,
        if(scorings.scoring_id is null, newest.model_id, scorings.model_id) as model_id,
        scorings.results_model_id
    from raw.sources
    cross join newest
    left join scores.scorings on sources.list_name = scorings.list_name
    where sources.is_current and sources.kind = 'list'
    qualify row_number() over (partition by sources.list_name order by scorings.scoring_id desc) = 1
),

candidates as (
    from lists
    union all by name
    from newest
),

default_models as (
    select * from candidates
    order by coalesce(list_name = 'main' and scoring_id > 0, false) desc, scoring_id desc nulls last
    limit 1
)

select
    list_name,
    model_id,
    results_model_id
from lists
union all
select
    null as list_name,
    model_id,
    results_model_id
from default_models
