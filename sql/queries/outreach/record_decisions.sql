-- Inserts the outcome for each donor of $eligibility, given $households.
-- Grain: one row per donor.
insert into outreach.decisions by name
select
    $campaign_id as campaign_id,
    donors.donor_id,
    case
        when selected.is_control is null then outreach.get_exclusion_step(donors.step, donors.expected_net)
        when selected.is_control then 'control'
        else 'letter'
    end as step
from $eligibility as donors
left join $households as selected on donors.line = selected.line
