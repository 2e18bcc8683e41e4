-- Each donor's eligibility today: the step of outreach.steps that excludes them, or 'eligible'. Only the
-- highest-priority member of a household is eligible. In a list with no address column, which can be counted but not
-- mailed, each donor is a household. expected_gift and expected_net are null for a census score.
-- Grain: one row per list and donor.
with all_donors as materialized (
    select * from outreach.apply_exclusions(null)
)

select * from outreach.deduplicate_households('all_donors')
