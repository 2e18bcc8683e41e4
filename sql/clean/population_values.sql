-- The values that each category column takes in the population.
-- Grain: one row per column and value.
select distinct
    readings.column_name,
    readings.category as value
from staged.readings
inner join raw.sources on readings.source_id = sources.source_id
inner join staged.population_columns on readings.column_name = population_columns.name
where sources.kind = 'census' and population_columns.kind = 'category' and readings.category is not null
