-- The letters that must not be mailed as selected, because a member has since been suppressed or had a bad address at
-- the last export. If another member may still be contacted, the next export has a letter to them alone.
-- Grain: one row per campaign and household.
with pulled as (
    select
        campaign_id,
        household_rank,
        min(pulled_for) as reason,
        list(donor_id order by donor_id) as pulled_donor_ids
    from outreach.member_states
    where pulled_for is not null
    group by campaign_id, household_rank
)

select
    letters.* exclude (expected_gift, ask_low, ask, ask_high),
    pulled.reason,
    pulled.pulled_donor_ids
from outreach.letters
inner join pulled on letters.campaign_id = pulled.campaign_id and letters.household_rank = pulled.household_rank
