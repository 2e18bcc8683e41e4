-- Every donor that a suppression could match: the current lists and the snapshots in campaigns.
-- Grain: one row per list and donor, and one more per campaign that includes the donor.
select
    list_name,
    donor_id,
    full_name,
    address,
    city,
    postal_code
from staged.cleaned_contacts
union all
select * exclude (building, flat) from outreach.member_snapshots
