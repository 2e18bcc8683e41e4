-- The current imports. rows_read = rows_loaded + rows_rejected + rows_skipped, where skipped rows are titles,
-- totals and empty rows. The header is not counted.
-- Grain: one row per import.
with rejected as (
    select
        source_id,
        count(*) as row_count
    from clean.rejects
    group by source_id
)

select
    sources.source_id,
    sources.kind,
    sources.list_name,
    sources.source,
    sources.rows_read,
    sources.rows_read - sources.rows_skipped - coalesce(rejected.row_count, 0) as rows_loaded,
    coalesce(rejected.row_count, 0) as rows_rejected,
    sources.rows_skipped,
    sources.sha256,
    runs.finished_at as imported_at
from raw.sources
left join rejected on sources.source_id = rejected.source_id
left join meta.runs on sources.imported_run_id = runs.run_id
where sources.is_current
