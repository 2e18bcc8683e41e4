-- The header of a list's id column, or the empty string if it has none. No row if the list does not exist.
select coalesce(columns.header, '') as header
from raw.sources
left join staged.columns on sources.source_id = columns.source_id and columns.column_name = 'donor_id'
where sources.is_current and sources.kind = 'list' and sources.list_name = $list_name
