-- Pearson's r of each pair of number columns, over the rows that have both. Null if either is constant.
with pairs as (
    select
        x.column_name as column_x,
        y.column_name as column_y,
        x.place as index_x,
        y.place as index_y
    from insight.columns as x
    inner join insight.columns as y on x.place < y.place
    where x.kind = 'number' and y.kind = 'number'
),

by_index as (
    select
        index_x,
        index_y,
        corr(numbers[index_x], numbers[index_y]) as pearson
    from staged.census_rows
    cross join pairs
    group by all
)

select
    pairs.column_x,
    pairs.column_y,
    if(isfinite(by_index.pearson), by_index.pearson, null) as pearson
from by_index
inner join pairs on by_index.index_x = pairs.index_x and by_index.index_y = pairs.index_y
