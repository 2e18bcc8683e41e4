-- The current row of raw.sources for $list_name, with its donor count.
select
    sources.*,
    imports.rows_loaded
from raw.sources
inner join clean.imports on sources.source_id = imports.source_id
where sources.list_name = $list_name
