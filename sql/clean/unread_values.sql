-- Cells that are unmapped or out of range, which count as not recorded, and unclear opt-outs, which count as set.
-- Grain: one row per import, header and text.
select
    sources.source,
    sources.list_name,
    readings.header,
    readings.column_name,
    trim(readings.text) as text,
    readings.status,
    readings.people,
    readings.source_id
from staged.readings
inner join raw.sources on readings.source_id = sources.source_id
where readings.status not in ('read', 'blank')
