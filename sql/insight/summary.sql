-- Summary statistics. `unknown` counts the rows in the population's own category for unknown, such as "?". The columns
-- from mean onwards are for numeric columns only, and match pandas' describe(), with the sample standard deviation.
-- Grain: one row per column.
with column_counts as (
    select
        counts.column_name,
        columns.kind,
        sum(counts.people)::bigint as people,
        sum(if(counts.value is null, counts.people, 0))::bigint as not_recorded,
        sum(if(counts.value = columns.unknown_as, counts.people, 0))::bigint as unknown,
        count(counts.value) as distinct_values,
        arg_min(counts.value, (-counts.people, counts.number, counts.value)) as most_common,
        max(if(counts.value is null, 0, counts.people)) as most_common_people
    from insight.value_counts as counts
    inner join insight.columns on counts.column_name = columns.column_name
    group by all
),

quartiles as (
    select
        column_name,
        min(number) as minimum,
        insight.quantile(0.25e0, number, rows_below, non_null_count) as lower_quartile,
        insight.quantile(0.5e0, number, rows_below, non_null_count) as median,
        insight.quantile(0.75e0, number, rows_below, non_null_count) as upper_quartile,
        max(number) as maximum
    from insight.cumulative_counts
    group by column_name
)

select
    column_counts.*,
    moments.mean,
    sqrt(moments.variance * moments.recorded / nullif(moments.recorded - 1, 0)) as standard_deviation,
    quartiles.* exclude (column_name)
from column_counts
left join insight.distributions as moments
    on column_counts.column_name = moments.column_name and moments.transform = 'none'
left join quartiles on column_counts.column_name = quartiles.column_name
