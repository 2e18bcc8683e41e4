-- The scorecard bin of each of a donor's values, in the model that scored them. A list whose scores are stale has no
-- rows.
-- Grain: one row per list, scored donor and column of the model.
with lookups as (
    select
        bins.model_id,
        bins.column_name,
        features.position,
        list(bins.low order by bins.bin) filter (where bins.low is not null) as lows,
        list(bins.category order by bins.bin) filter (where bins.category is not null) as categories,
        max(bins.bin) as null_bin
    from models.bins
    inner join models.features on bins.model_id = features.model_id and bins.column_name = features.column_name
    group by all
),

inputs as (
    select
        list_name,
        donor_id,
        target,
        unnest(range(len(inputs))) as position,
        nullif(unnest(inputs), 'nan'::float) as input
    from scores.inputs
),

facts as (
    select
        facts.*,
        scorings.model_id
    from clean.donor_facts as facts
    inner join scores.current_scorings as scorings on facts.list_name = scorings.list_name and not scorings.is_stale
    inner join models.models on scorings.model_id = models.model_id
    semi join scores.predictions
        on
            facts.list_name = predictions.list_name and facts.donor_id = predictions.donor_id
            and models.target = predictions.target
    union all
    select
        inputs.list_name,
        inputs.donor_id,
        lookups.column_name,
        -- Cast through text, so that the float 0.1 is not shown as 0.10000000149.
        if(lookups.categories is null, inputs.input::varchar::double, null) as number,
        lookups.categories[try_cast(inputs.input as integer) + 1] as category,
        lookups.model_id
    from inputs
    inner join scores.current_scorings as scorings on inputs.list_name = scorings.list_name and not scorings.is_stale
    inner join models.results_models
        on scorings.results_model_id = results_models.model_id and inputs.target = results_models.target
    inner join lookups on scorings.results_model_id = lookups.model_id and inputs.position = lookups.position
)

select
    facts.*,
    coalesce(
        nullif(len(list_filter(lookups.lows, lambda low: low <= facts.number::float)), 0) - 1,
        list_position(lookups.categories, facts.category) - 1,
        lookups.null_bin
    ) as bin,
    lookups.position
from facts
inner join lookups on facts.model_id = lookups.model_id and facts.column_name = lookups.column_name
