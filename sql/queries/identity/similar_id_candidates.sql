-- The donors of every list whose normalized id equals that of a suppression.
with candidate_lines as materialized (
    select
        contacts.source_id,
        contacts.line
    from staged.apply_resolved_ids('staged.contacts') as contacts
    semi join outreach.suppressions
        on outreach.normalize_id(contacts.donor_id) = outreach.normalize_id(suppressions.donor_id)
)

select
    list_name,
    donor_id,
    full_name,
    address,
    city,
    postal_code
from staged.cleaned_contacts_at_lines('candidate_lines')
