-- Within each category of column y: the row count of each category of column x or, if x is a number, the count and
-- total of its values. scoring/lists/population_counts.py defines category_groups.
with pairs as (
    select
        x.column_name as column_x,
        y.column_name as column_y,
        x.kind = 'number' as is_number,
        x.place as index_x,
        y.place as index_y
    from insight.columns as x
    inner join insight.columns as y on x.kind = 'number' or x.place < y.place
    where y.kind = 'category'
),

by_index as (
    select
        is_number,
        index_x,
        index_y,
        categories[index_x] as category_x,
        categories[index_y] as category_y,
        sum(row_count) as people,
        null as total
    from $category_groups
    cross join pairs
    where not is_number
    group by all
    union all
    select
        is_number,
        index_x,
        index_y,
        null as category_x,
        categories[index_y] as category_y,
        sum(value_counts[index_x]) as people,
        sum(totals[index_x]) as total
    from $category_groups
    cross join pairs
    where is_number
    group by all
)

select
    pairs.column_x,
    pairs.column_y,
    pairs.is_number,
    by_index.category_x,
    by_index.category_y,
    by_index.people::bigint as people,
    by_index.total
from by_index
inner join pairs
    on by_index.is_number = pairs.is_number and by_index.index_x = pairs.index_x and by_index.index_y = pairs.index_y
