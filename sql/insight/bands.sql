-- Each numeric value's quantile band, of at most 20. If a column has at most 20 distinct values, each is its own band.
-- Grain: one row per number column and value.
select
    column_name,
    number,
    if(count(*) over (partition by column_name) <= 20, rows_below, 20 * rows_below // non_null_count) as band
from insight.cumulative_counts
