-- The cells of $source_id whose parsed value differs from that in $previous_values, by header.
select
    readings.header,
    list(readings.text) as texts
from staged.readings
inner join $previous_values as previous
    on
        readings.header = previous.header and readings.column_name = previous.column_name
        and readings.text = previous.text
where
    readings.source_id = $source_id
    and (readings.number is distinct from previous.number or readings.category is distinct from previous.category)
group by readings.header
