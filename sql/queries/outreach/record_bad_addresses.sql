-- Sets is_address_bad for the campaign's members whose address is flagged in the current list.
update outreach.members set is_address_bad = true
from staged.apply_resolved_ids('staged.contacts') as contacts
where
    members.campaign_id = $campaign_id and contacts.list_name = $list_name and members.donor_id = contacts.donor_id
    and outreach.has_bad_address(contacts.marks)
