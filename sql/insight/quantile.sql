-- An aggregate over insight.cumulative_counts: the quantile at `fraction`, linearly interpolated as in pandas.
create or replace macro insight.quantile(fraction, number, rows_below, row_count) as
max(if(rows_below <= floor(fraction * (row_count - 1)), number, null)) * (1 - fraction * (max(row_count) - 1) % 1)
+ max(if(rows_below <= ceil(fraction * (row_count - 1)), number, null)) * (fraction * (max(row_count) - 1) % 1);
