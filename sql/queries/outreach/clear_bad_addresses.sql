-- Clears is_address_bad for the members whom the list has at the same address again, without a flag. A flagged address
-- has no household, and a move does not correct the address that the campaign stored.
update outreach.members set is_address_bad = false
from staged.mailing_donors
where
    members.campaign_id = $campaign_id and members.is_address_bad and mailing_donors.list_name = $list_name
    and members.donor_id = mailing_donors.donor_id and members.household = mailing_donors.household
