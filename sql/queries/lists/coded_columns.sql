-- The category headers of an import in which most rows hold an integer that the vocabulary does not map.
select readings.header
from staged.readings
inner join staged.columns
    on
        readings.source_id = columns.source_id and readings.header = columns.header
        and readings.column_name = columns.column_name
inner join staged.population_columns as population on readings.column_name = population.name
where
    readings.source_id = $source_id and columns.kind = 'category' and columns.has_vocabulary
    and not population.is_protected and readings.status != 'blank'
group by readings.header, columns.position
having
    sum(readings.people) filter (
        where regexp_full_match(coalesce(readings.category, trim(readings.text)), '-?\d+(\.0)?')
    ) > sum(readings.people) / 2
order by columns.position
