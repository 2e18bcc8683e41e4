-- The count of people and of high earners for each value of each column. A missing value is null. Every single-column
-- statistic is computed from these counts.
-- Grain: one row per column and value.
select
    column_name,
    coalesce(category, insight.format_number(number)) as value,
    number,
    people,
    high_earners
from staged.census_counts
