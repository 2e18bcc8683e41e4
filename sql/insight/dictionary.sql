-- The data dictionary: what each column of the population means, and the values that it may hold. A donor's value
-- outside them counts as not recorded.
-- Grain: one row per column.
with categories as (
    select
        column_name,
        list(value order by value) as allowed_values
    from clean.population_values
    group by column_name
)

select
    columns.name as column_name,
    columns.position,
    columns.role,
    columns.kind,
    columns.is_protected,
    columns.meaning,
    case
        when columns.kind = 'label' then 'true or false'
        when columns.kind = 'category' then coalesce(array_to_string(categories.allowed_values, ', '), 'none')
        when columns.lowest is null and columns.highest is null then 'any number'
        when columns.highest is null then insight.format_number(columns.lowest) || ' or more'
        when columns.lowest is null then 'up to ' || insight.format_number(columns.highest)
        else insight.format_number(columns.lowest) || ' to ' || insight.format_number(columns.highest)
    end as allowed,
    categories.allowed_values,
    columns.lowest,
    columns.highest,
    columns.unknown_as
from staged.population_columns as columns
left join categories on columns.name = categories.column_name
