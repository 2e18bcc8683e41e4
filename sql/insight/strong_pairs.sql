-- Pairs of columns with an association of at least 0.45 in either direction. As in the CharityML study, drop_column is
-- the one less associated with the label; on a tie, the later one.
-- Grain: one row per pair.
with associations as materialized (
    select * from insight.associations
),

with_label as (
    select
        columns.*,
        associations.value
    from insight.columns
    inner join associations
        on
            (columns.column_name, 'is_high_income') = if(
                columns.kind = 'number',
                (associations.column_x, associations.column_y),
                (associations.column_y, associations.column_x)
            )
),

ranked as (
    select
        *,
        row_number() over (order by round(value, 12) desc, position asc) as label_rank
    from with_label
)

select
    if(x.label_rank < y.label_rank, x.column_name, y.column_name) as keep_column,
    if(x.label_rank < y.label_rank, y.column_name, x.column_name) as drop_column,
    associations.measure,
    arg_max(associations.value, abs(associations.value)) as value,
    if(x.label_rank < y.label_rank, x.value, y.value) as keep_with_label,
    if(x.label_rank < y.label_rank, y.value, x.value) as drop_with_label
from associations
inner join ranked as x on associations.column_x = x.column_name
inner join ranked as y on associations.column_y = y.column_name
where abs(associations.value) >= 0.45
group by all
