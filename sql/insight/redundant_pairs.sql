-- Strongly associated pairs, the column that the study would drop, and the cost of dropping it. bits_lost is its
-- information about the label, given keep_column; share_lost is that as a fraction of the pair's joint information.
-- Numbers are binned, since a high-cardinality column would otherwise appear to determine the label. Nothing is
-- dropped.
-- Grain: one row per pair.
with pairs as materialized (
    select
        strong_pairs.*,
        row_number() over (order by strong_pairs.keep_column, strong_pairs.drop_column) as pair_id,
        if(retained.kind = 'number', retained.place, null) as retained_number_index,
        if(retained.kind = 'category', retained.place, null) as retained_category_index,
        if(dropped.kind = 'number', dropped.place, null) as dropped_number_index,
        if(dropped.kind = 'category', dropped.place, null) as dropped_category_index
    from insight.strong_pairs
    inner join insight.columns as retained on strong_pairs.keep_column = retained.column_name
    inner join insight.columns as dropped on strong_pairs.drop_column = dropped.column_name
),

by_value as (
    select
        pair_id,
        numbers[retained_number_index] as retained_number,
        categories[retained_category_index] as retained_category,
        numbers[dropped_number_index] as dropped_number,
        categories[dropped_category_index] as dropped_category,
        count(*) as row_count,
        count_if(is_high_income) as positive_count
    from staged.census_rows
    cross join pairs
    group by all
),

by_band as (
    select
        by_value.pair_id,
        coalesce(by_value.retained_category, retained.band::varchar) as retained_value,
        coalesce(by_value.dropped_category, dropped.band::varchar) as dropped_value,
        sum(by_value.row_count) as row_count,
        sum(by_value.positive_count) as positive_count
    from by_value
    inner join pairs on by_value.pair_id = pairs.pair_id
    left join insight.bands as retained
        on pairs.keep_column = retained.column_name and by_value.retained_number = retained.number
    left join insight.bands as dropped
        on pairs.drop_column = dropped.column_name and by_value.dropped_number = dropped.number
    group by all
),

-- The label's entropy given both columns (level 0), keep_column (1) and neither (3).
levels as (
    select
        pair_id,
        grouping(retained_value, dropped_value) as level,
        sum(row_count) as group_size,
        insight.binary_entropy(sum(positive_count), sum(row_count)) as bits
    from by_band
    group by pair_id, rollup (retained_value, dropped_value)
),

entropies as (
    select
        pair_id,
        weighted_avg(bits, if(level = 0, group_size, 0)) as given_both,
        weighted_avg(bits, if(level = 1, group_size, 0)) as given_retained,
        weighted_avg(bits, if(level = 3, group_size, 0)) as given_neither
    from levels
    group by pair_id
)

select
    pairs.keep_column,
    pairs.drop_column,
    pairs.measure,
    pairs.value,
    pairs.keep_with_label,
    pairs.drop_with_label,
    greatest(round(entropies.given_retained - entropies.given_both, 12), 0) as bits_lost,
    if(bits_lost = 0, 0, least(bits_lost / (entropies.given_neither - entropies.given_both), 1)) as share_lost
from pairs
inner join entropies on pairs.pair_id = entropies.pair_id
