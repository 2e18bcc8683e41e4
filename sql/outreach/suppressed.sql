-- The donors with a suppression match that has not been lifted, whatever their list's current flags.
-- Grain: one row per list and donor.
select
    list_name,
    donor_id,
    $aggregate_permanent_reasons(mark) as marks,
    min(run_id) as since_run_id
from outreach.suppression_matches
where lifted_run_id is null
group by list_name, donor_id
