-- All that can change what a list learns from its results, or whom they score, between one scoring and the next.
-- Every command but these few counts as a change, so only what those can do needs to be looked at.
select
    sources.source_id,
    sources.read_run_id,
    (
        select max(runs.run_id) from meta.runs
        where runs.command not in ('nightly', 'score', 'publish', 'refresh', 'write-back')
    ) as changed_run_id,
    (
        select imports.source_id from giving.imports
        where imports.list_name = $list_name
    ) as gifts_source_id,
    (
        select count(*) from giving.response_windows
        where response_windows.list_name = $list_name and response_windows.is_complete
    ) as complete_campaigns,
    (select [count(*), max(suppressions.suppression_id)] from outreach.suppressions) as suppressions,
    (
        select [count(*), max(matches.run_id), count(matches.lifted_run_id)]
        from outreach.suppression_matches as matches
        where matches.list_name = $list_name
    ) as matches,
    (
        select any_value($today::date) from results.columns
        where columns.list_name = $list_name and columns.place > 0 and columns.kind like '%date'
    ) as dates_read_on
from raw.sources
where sources.is_current and sources.list_name = $list_name
