-- The non-null values of each numeric column, untransformed and, if none is negative, after log1p.
-- Grain: one row per column, transform and value.
with non_null as (
    select
        *,
        min(number) over (partition by column_name) as minimum
    from insight.value_counts
    where number is not null
)

select
    non_null.column_name,
    transforms.transform,
    if(transforms.transform = 'log1p', ln(1 + greatest(non_null.number, 0)), non_null.number) as number,
    non_null.people,
    non_null.high_earners
from non_null
inner join (values ('none'), ('log1p')) as transforms (transform)
    on transforms.transform = 'none' or non_null.minimum >= 0
