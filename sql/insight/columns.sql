-- The columns that the insight views analyse: all except a survey weight. The label counts as categorical. `place` is
-- the column's 1-based index in the `numbers` or `categories` list of staged.census_rows.
-- Grain: one row per column.
select
    name as column_name,
    position,
    if(kind = 'number', 'number', 'category') as kind,
    row_number() over (partition by kind = 'number' order by position) as place,
    unknown_as
from staged.population_columns
where role != 'weight'
