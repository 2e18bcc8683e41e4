-- The suppression files and gift exports that the run $run_id imported and that may be cut off: the last row is short
-- and has no line end, or the file lacks the final line end that its previous import had. Content that was accepted
-- before passes. Other commands read the suppression files without this check, so their imports do not count.
with accepted as (
    select
        sources.*,
        sources.imported_run_id = max(sources.imported_run_id) over (
            partition by sources.kind, sources.list_name, sources.source
        ) as is_latest
    from raw.sources
    inner join meta.runs on sources.imported_run_id = runs.run_id
    where sources.imported_run_id < $run_id and runs.command in ('nightly', 'import suppressions', 'import gifts')
)

select sources.source
from raw.sources
left join accepted
    on
        sources.kind = accepted.kind and sources.source = accepted.source
        and sources.list_name is not distinct from accepted.list_name and accepted.is_latest
where sources.imported_run_id = $run_id and sources.kind in ('suppressions', 'gifts') and sources.ending != 'whole'
group by sources.source_id, sources.source, sources.ending
having
    count(*) filter (where accepted.sha256 = sources.sha256) = 0
    and (sources.ending = 'short row' or bool_and(accepted.ending = 'whole'))
order by sources.source_id
