-- The mailed members of each campaign, with the reason to pull each, if any. Bad addresses are as of the last export,
-- because returned mail is flagged long after the mail date.
-- Grain: one row per campaign and donor.
select
    campaigns.campaign,
    members.*,
    outreach.priority(
        members.score, outreach.expected_net(members.score, members.expected_gift, campaigns.cost_per_letter)
    ) as priority,
    case
        when
            not outreach.may_be_contacted(restricted.reasons)
            or not outreach.may_be_profiled(restricted.reasons) and members.score is not null
            then outreach.get_suppression_step(restricted.reasons)
        when members.is_address_bad then 'bad address'
    end as pulled_for,
    pulled_for is not null and members.is_address_bad is not true
    and restricted.since_run_id > campaigns.last_export_run_id as is_in_last_export
from outreach.members
inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id
left join
    outreach.restricted_donors as restricted
    on campaigns.list_name = restricted.list_name and members.donor_id = restricted.donor_id
where not members.is_control
