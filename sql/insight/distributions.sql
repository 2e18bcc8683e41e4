-- The population moments of each numeric column, before and after log1p. (DuckDB's skewness() and variance() are sample
-- moments.) A constant column has null skewness; a column with negative values has no log1p row.
-- Grain: one row per column and transform.
with with_minimum as (
    select
        *,
        -- Subtracting the minimum keeps a constant column's mean exact.
        min(number) over all_values as minimum
    from insight.numeric_values
    window all_values as (partition by column_name, transform)
),

with_mean as (
    select
        *,
        minimum + sum(people * (number - minimum)) over all_values / sum(people) over all_values as column_mean
    from with_minimum
    window all_values as (partition by column_name, transform)
),

moments as (
    select
        column_name,
        transform,
        sum(people)::bigint as recorded,
        any_value(column_mean) as mean,
        sum(people * (number - column_mean) ** 2) / sum(people) as variance,
        sum(people * (number - column_mean) ** 3) / sum(people) as third_moment
    from with_mean
    group by column_name, transform
)

select
    column_name,
    transform,
    third_moment / nullif(variance ** 1.5, 0) as skewness,
    mean,
    variance,
    recorded
from moments
