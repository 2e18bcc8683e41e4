-- The population stability index (PSI) of each column and of the score, against the training population and against the
-- previous scoring. To allow for sampling error in small lists, is_large requires psi to exceed three times
-- psi_by_chance by 0.25.
-- Grain: one row per scoring, comparison, basis and column.
with bucket_counts as (
    select
        scoring_id,
        against,
        basis,
        column_name,
        bucket,
        coalesce(sum(people) filter (where is_tonight), 0) as current_count,
        coalesce(sum(people) filter (where not is_tonight), 0) as reference_count
    from monitoring.reference_distributions
    group by all
),

-- Adding 0.5 to each count keeps the PSI finite when a bucket is empty.
fractions as (
    select
        *,
        (current_count + 0.5) / sum(current_count + 0.5) over same_column as current_fraction,
        (reference_count + 0.5) / sum(reference_count + 0.5) over same_column as reference_fraction
    from bucket_counts
    window same_column as (partition by scoring_id, against, basis, column_name)
),

indices as (
    select
        scoring_id,
        against,
        basis,
        column_name,
        sum((current_fraction - reference_fraction) * ln(current_fraction / reference_fraction)) as psi,
        (count(*) - 1) * (1 / sum(current_count) + 1 / sum(reference_count)) as psi_by_chance
    from fractions
    group by all
    having sum(current_count) > 0 and sum(reference_count) > 0
)

select
    scorings.list_name,
    scorings.run_id,
    indices.* exclude (basis),
    indices.psi - 3 * indices.psi_by_chance >= 0.25 as is_large,
    indices.basis
from indices
inner join scores.scorings on indices.scoring_id = scorings.scoring_id
