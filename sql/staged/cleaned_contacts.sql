-- clean.contacts with only the marks of the list's own columns. It does not read the suppressions.
-- Grain: one row per list and donor.
with resolved_contacts as (
    select * from staged.apply_resolved_ids('staged.contacts')
)

select * from clean.clean_contact_fields('resolved_contacts')
