-- The decile boundaries of each numeric column of the population. Ties give fewer bands.
-- Grain: one row per column.
with cumulative as (
    select
        column_name,
        number,
        sum(people) over (partition by column_name order by number)
        / sum(people) over (partition by column_name) as cumulative_fraction
    from staged.census_counts
    where number is not null
),

boundaries as (
    select
        column_name,
        min(number) as edge
    from cumulative
    group by column_name, floor(cumulative_fraction * 10)
)

select
    column_name,
    list(edge order by edge) as edges
from boundaries
group by column_name
