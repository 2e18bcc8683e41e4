-- The donors who are not in outreach.draft, each with the first step of outreach.steps that excludes them.
-- Grain: one row per list and excluded donor.
with excluded_donors as (
    select
        list_name,
        donor_id,
        outreach.get_exclusion_step(step, expected_net) as step
    from outreach.standing
    where is_recommended is not true
)

select
    excluded_donors.*,
    steps.meaning
from excluded_donors
inner join outreach.steps on excluded_donors.step = steps.step
