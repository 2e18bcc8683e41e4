-- Every binary split of the population on one column, with its information gain in bits. Values up to and including
-- `value` go left. With order_by 'value', numbers ascend and categories are alphabetical, missing first. With 'rate',
-- categories ascend by their rate of high earners, an order that contains the optimal partition.
-- Grain: one row per column, order and value.
with counts as (
    select
        *,
        bool_and(number is null) over (partition by column_name) as is_category
    from insight.value_counts
    where column_name != 'is_high_income'
),

ordered as (
    select
        *,
        'value' as order_by,
        number as sort_key
    from counts
    union all
    select
        *,
        'rate' as order_by,
        high_earners / people as sort_key
    from counts
    where is_category
),

split_counts as (
    select
        column_name,
        order_by,
        value,
        people,
        sum(people) over cumulative as left_people,
        sum(high_earners) over cumulative as left_positives,
        sum(people) over all_values as row_count,
        sum(high_earners) over all_values as positive_count
    from ordered
    window
        all_values as (partition by column_name, order_by),
        cumulative as (partition by column_name, order_by order by sort_key nulls first, value nulls first)
)

select
    column_name,
    order_by,
    value,
    left_people,
    order_by = 'value' and (row_count + 1) // 2 between left_people - people + 1 and left_people as is_median,
    greatest(0, insight.binary_entropy(positive_count, row_count) - (
        left_people * insight.binary_entropy(left_positives, left_people)
        + (row_count - left_people) * insight.binary_entropy(positive_count - left_positives, row_count - left_people)
    ) / row_count) as gain
from split_counts
