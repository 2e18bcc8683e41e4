-- The most frequent values of each categorical column. Those from rank $max_values on are combined in one row.
with ranked as (
    select
        counts.*,
        least(
            row_number() over (partition by counts.column_name order by counts.people desc, counts.value asc),
            $max_values
        ) as value_rank
    from insight.value_counts as counts
    inner join insight.columns on counts.column_name = columns.column_name
    where columns.kind = 'category'
)

select
    column_name,
    if(count(*) = 1, coalesce(any_value(value), 'not recorded'), count(*) || ' others') as value,
    sum(people)::bigint as people,
    sum(high_earners)::bigint as high_earners
from ranked
group by column_name, value_rank
order by column_name, value_rank
