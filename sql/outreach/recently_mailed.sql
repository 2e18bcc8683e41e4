-- The members of campaigns that were selected or first exported within the last rest_days days. Control groups are
-- included, because another mailing would bias the measured lift. Drafts are not included.
-- Grain: one row per campaign and donor.
select
    campaigns.campaign,
    campaigns.list_name,
    members.donor_id,
    members.household
from outreach.campaigns
inner join outreach.members on campaigns.campaign_id = members.campaign_id
cross join outreach.rules
where rules.today - coalesce(campaigns.exported_date, campaigns.selected_date) < rules.rest_days
