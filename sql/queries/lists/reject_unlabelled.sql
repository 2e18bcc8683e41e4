-- Rejects the rows of a census import that have no usable label. label_cells has each line's label text and cells.
insert into raw.rejects by name
select
    readings.source_id,
    labels.line,
    labels.cells,
    case
        when readings.status = 'blank' then 'it has no label'
        else format('its label "{}" cannot be read as high income or not', trim(labels.text))
    end as reason
from $label_cells as labels
inner join staged.readings on labels.text = readings.text
where readings.source_id = $source_id and readings.column_name = 'is_high_income' and readings.number is null
