-- Each non-null value of each numeric column, with the count of rows that have a lower value.
-- Grain: one row per column and value.
select
    column_name,
    number,
    people,
    (sum(people) over (partition by column_name order by number) - people)::bigint as rows_below,
    (sum(people) over (partition by column_name))::bigint as non_null_count
from insight.value_counts
where number is not null
