-- The exported campaigns with a letter to someone in $erased.
select distinct campaigns.campaign
from outreach.members
inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id
semi join $erased as erased on campaigns.list_name = erased.list_name and members.donor_id = erased.donor_id
where campaigns.exported_date is not null and not members.is_control
order by campaigns.campaign
