-- The members of each campaign, with the name and address that they had when it was selected.
-- Grain: one row per campaign and donor.
select
    campaigns.list_name,
    members.donor_id,
    members.full_name,
    members.address,
    members.city,
    members.postal_code,
    members.building,
    members.flat
from outreach.members
inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id
