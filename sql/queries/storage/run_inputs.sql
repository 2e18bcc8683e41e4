-- The hashes and counts of the current imports, and of the files that this run read without retaining them.
select
    sources.kind,
    sources.list_name,
    sources.source,
    sources.sha256,
    sources.rows_read,
    imports.rows_loaded,
    imports.rows_rejected,
    sources.loader
from raw.sources
left join clean.imports on sources.source_id = imports.source_id
where sources.is_current or sources.imported_run_id = $run_id
order by sources.source_id
