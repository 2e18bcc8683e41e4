-- A list's latest row of monitoring.nights, if its result_key is $result_key.
select
    nights.* exclude (notices),
    nights.notices::varchar[] as notices,
    coalesce(runs.run_date, rules.today) as run_date
from monitoring.nights
cross join outreach.rules
left join meta.runs on nights.run_id = runs.run_id
where nights.list_name = $list_name
qualify nights.night_id = max(nights.night_id) over () and nights.result_key = $result_key
