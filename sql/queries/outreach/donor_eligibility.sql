-- One donor's row of outreach.standing. Filtering by $household avoids ranking the other households.
with household_members as materialized (
    select * from outreach.apply_exclusions(null)
    where list_name = $list_name and household is not distinct from $household::ubigint
)

select
    eligibility.*,
    steps.position,
    steps.meaning
from outreach.deduplicate_households('household_members') as eligibility
left join outreach.steps on eligibility.step = steps.step
where eligibility.donor_id = $donor_id
