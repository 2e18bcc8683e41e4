-- Counts the donors of $source_id with a non-null value in each of the population's columns, from the counts of
-- distinct cells. is_exact is false if nulls could overlap between headers or with dropped duplicate rows.
with header_counts as (
    select
        population.name as column_name,
        sum(readings.people) as row_count,
        coalesce(sum(readings.people) filter (
            where if(population.kind = 'category', readings.category is not null, readings.number is not null)
        ), 0) as non_null_count
    from staged.readings
    inner join staged.columns
        on
            readings.source_id = columns.source_id and readings.header = columns.header
            and readings.column_name = columns.column_name
    inner join staged.population_columns as population on population.name in (columns.column_name, columns.fills)
    where readings.source_id = $source_id
    group by population.name, readings.header, readings.column_name
),

duplicates as (
    select count(*) as duplicate_count
    from staged.identities
    where source_id = $source_id and outcome = 'repeat'
)

select
    header_counts.column_name,
    (max(header_counts.non_null_count) - duplicates.duplicate_count)::bigint as donor_count,
    max(header_counts.non_null_count) = max(header_counts.row_count)
    or count(*) = 1 and duplicates.duplicate_count = 0 as is_exact
from header_counts
cross join duplicates
group by header_counts.column_name, duplicates.duplicate_count
