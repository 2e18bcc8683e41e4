-- Each numeric column in at most 20 equal-width bins, from low (inclusive) to high (exclusive, except in the last bin).
-- An integer column gets an integer width, so that every bin spans as many possible values. Empty bins are included.
-- Grain: one row per column, transform and bin.
with ranges as (
    select
        column_name,
        transform,
        min(number) as minimum,
        max(number) - minimum as span,
        bool_and(number = round(number)) or span = 0 as is_integer,
        if(is_integer, ceil((span + 1) / 20), span / 20) as width,
        least(floor(span / width), 19)::int as last_bin
    from insight.numeric_values
    group by column_name, transform
),

bin_counts as (
    select
        numeric_values.column_name,
        numeric_values.transform,
        least(floor((numeric_values.number - ranges.minimum) / ranges.width), ranges.last_bin)::int as bin,
        sum(numeric_values.people) as people,
        sum(numeric_values.high_earners) as high_earners
    from insight.numeric_values
    inner join ranges
        on numeric_values.column_name = ranges.column_name and numeric_values.transform = ranges.transform
    group by all
),

bins as (
    select
        *,
        unnest(generate_series(0, last_bin)) as bin
    from ranges
)

select
    bins.column_name,
    bins.transform,
    bins.bin,
    bins.minimum + bins.bin * bins.width as low,
    bins.minimum + (bins.bin + 1) * bins.width as high,
    coalesce(bin_counts.people, 0)::bigint as people,
    coalesce(bin_counts.high_earners, 0)::bigint as high_earners
from bins
left join bin_counts
    on bins.column_name = bin_counts.column_name and bins.transform = bin_counts.transform and bins.bin = bin_counts.bin
