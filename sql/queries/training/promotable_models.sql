-- The models whose family and settings can be promoted, newest first. A model that scored lists retains the column
-- limit of the promotion that it was fitted under.
-- Grain: one row per model.
select
    candidates.model_id,
    candidates.family,
    candidates.settings,
    case when candidates.is_top_five then candidates.column_names end as column_names,
    candidates.is_winner,
    not candidates.is_top_five as represents_family,
    comparisons.run_id
from models.candidates
inner join models.comparisons on candidates.comparison_id = comparisons.comparison_id
union all
select
    models.model_id,
    models.family,
    coalesce(models.recipe -> 'settings', '{}') as settings,
    promotions.column_names,
    false as is_winner,
    false as represents_family,
    models.run_id
from models.models
asof left join models.promotions on models.run_id >= promotions.run_id
order by run_id desc
