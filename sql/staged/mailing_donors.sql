-- The columns that eligibility reads, without names or features. The marks are those of the list's own columns.
-- Grain: one row per list and donor.
select
    contacts.list_name,
    contacts.source_id,
    contacts.line,
    contacts.donor_id,
    contacts.marks,
    contacts.last_mailed_date,
    homes.building,
    homes.flat,
    homes.household
from staged.apply_resolved_ids('staged.contacts') as contacts
left join staged.homes on contacts.source_id = homes.source_id and contacts.line = homes.line
