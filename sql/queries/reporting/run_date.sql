-- The date of $run_id. The current run has no row yet, so its date is today.
select coalesce(runs.run_date, rules.today) as run_date
from outreach.rules
left join meta.runs on runs.run_id = $run_id
