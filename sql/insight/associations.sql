-- The strength of association of each pair of columns. Two categorical columns: theils_u, the fraction of x's entropy
-- that y explains, which is asymmetric. Numeric x and categorical y: correlation_ratio. Two numeric columns: pearson. A
-- missing category counts as a value; a missing number is ignored. Null if a column is constant.
-- Grain: one row per ordered pair of columns; a number and a category are listed once, the number as x.
with non_constant as materialized (
    select * from insight.distributions
    where transform = 'none' and variance > 0
),

ratios as (
    select
        crosstabs.column_x,
        crosstabs.column_y,
        sqrt(
            sum(crosstabs.people * (crosstabs.total / nullif(crosstabs.people, 0) - x.mean) ** 2)
            / any_value(x.recorded * x.variance)
        ) as ratio
    from staged.census_crosstabs as crosstabs
    left join non_constant as x on crosstabs.column_x = x.column_name
    where crosstabs.is_number
    group by all
)

select
    column_x,
    column_y,
    'theils_u' as measure,
    mutual_bits / nullif(mutual_bits + conditional_bits, 0) as value
from insight.pair_entropy
union all
select
    column_x,
    column_y,
    'correlation_ratio' as measure,
    if(ratio > 1, 1, ratio) as value
from ratios
union all
select
    unnest([pairs.column_x, pairs.column_y]) as column_x,
    unnest([pairs.column_y, pairs.column_x]) as column_y,
    'pearson' as measure,
    -- On many rows, rounding can make corr() see a constant as varying.
    if(x.variance is null or y.variance is null, null, pairs.pearson) as value
from staged.census_correlations as pairs
left join non_constant as x on pairs.column_x = x.column_name
left join non_constant as y on pairs.column_y = y.column_name
