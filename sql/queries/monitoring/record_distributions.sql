-- Inserts a scored list's distribution of each population feature, computed from its distinct cells. If two headers map
-- to one column, such as age and birth date, the one with fewer missing values is used.
insert into monitoring.distributions by name
with cells as (
    select
        population.name as column_name,
        readings.header,
        monitoring.assign_bucket(readings.number, readings.category, band_edges.edges) as bucket,
        sum(readings.people) as people
    from staged.readings
    inner join staged.columns
        on
            readings.source_id = columns.source_id and readings.header = columns.header
            and readings.column_name = columns.column_name
    inner join staged.population_columns as population on population.name in (columns.column_name, columns.fills)
    left join monitoring.band_edges on population.name = band_edges.column_name
    where readings.source_id = $source_id
    group by all
),

best_headers as (
    select
        column_name,
        header
    from cells
    group by column_name, header
    qualify
        row_number() over (partition by column_name order by sum(if(bucket is null, 0, people)) desc, header asc) = 1
)

select
    $scoring_id as scoring_id,
    population.name as column_name,
    cells.bucket,
    coalesce(cells.people, $donor_count) as people
from staged.population_columns as population
left join best_headers on population.name = best_headers.column_name
left join cells on best_headers.column_name = cells.column_name and best_headers.header = cells.header
where population.role = 'feature' and not population.is_protected
