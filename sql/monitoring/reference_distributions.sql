-- Each scoring's distributions, and the references that they are compared with: the population and the list's previous
-- scoring. Missing values are compared only with the previous scoring: an emptied column is the most common export
-- fault, and the population has none. The population's scores are those of its test set. A response model's inputs and
-- scores are compared only with the previous scoring, and only if the model is unchanged.
-- Grain: one row per scoring, comparison, basis, column, bucket and value of is_tonight.
with scorings as (
    select
        scoring_id,
        model_id,
        lag(scoring_id) over scoring_order as previous_id,
        coalesce(results_model_id, '') = coalesce(lag(results_model_id) over scoring_order, '')
            as has_same_results_model
    from scores.scorings
    window scoring_order as (partition by list_name order by scoring_id)
),

distributions as (
    select * replace (coalesce(basis, 'census') as basis) from monitoring.distributions
),

population as (
    select
        counts.column_name,
        monitoring.assign_bucket(counts.number, counts.category, band_edges.edges) as bucket,
        counts.people
    from staged.census_counts as counts
    left join monitoring.band_edges on counts.column_name = band_edges.column_name
)

select
    distributions.*,
    against.name as against,
    true as is_tonight
from distributions
cross join (values ('population'), ('last night')) as against (name)
where (distributions.bucket is not null and distributions.basis = 'census') or against.name = 'last night'
union all
select
    scorings.scoring_id,
    distributions.* exclude (scoring_id),
    'last night' as against,
    false as is_tonight
from scorings
inner join distributions on scorings.previous_id = distributions.scoring_id
where scorings.has_same_results_model or (distributions.basis = 'census' and distributions.column_name != 'score')
union all
select
    scorings.scoring_id,
    population.*,
    'census' as basis,
    'population' as against,
    false as is_tonight
from scorings
cross join population
where population.bucket is not null
union all
select
    scorings.scoring_id,
    'score' as column_name,
    'from ' || calibration.lowest_score as bucket,
    calibration.people,
    'census' as basis,
    'population' as against,
    false as is_tonight
from scorings
inner join models.calibration on scorings.model_id = calibration.model_id
