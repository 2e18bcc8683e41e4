-- One donor's active suppressions: the earliest for each reason.
select distinct on (matches.mark)
    matches.mark,
    matches.matched_by,
    suppressions.source,
    runs.run_date
from outreach.suppression_matches as matches
inner join outreach.suppressions on matches.suppression_id = suppressions.suppression_id
left join meta.runs on suppressions.run_id = runs.run_id
where matches.list_name = $list_name and matches.donor_id = $donor_id and matches.lifted_run_id is null
order by matches.mark, matches.suppression_id, matches.matched_by
