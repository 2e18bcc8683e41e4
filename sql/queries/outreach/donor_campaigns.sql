-- One donor's outcome in each campaign of their list.
-- Grain: one row per campaign.
select
    campaigns.campaign,
    campaigns.selected_date,
    campaigns.exported_date,
    decisions.step,
    steps.meaning,
    members.is_control,
    states.pulled_for
from outreach.campaigns
inner join outreach.decisions on campaigns.campaign_id = decisions.campaign_id
left join outreach.steps on decisions.step = steps.step
left join outreach.members on decisions.campaign_id = members.campaign_id and decisions.donor_id = members.donor_id
left join
    outreach.member_states as states
    on decisions.campaign_id = states.campaign_id and decisions.donor_id = states.donor_id
where campaigns.list_name = $list_name and decisions.donor_id = $donor_id
order by campaigns.campaign_id
