-- The donors of $source_id who are suppressed by the list's own columns.
with flagged_lines as materialized (
    select
        source_id,
        line
    from staged.apply_resolved_ids('staged.contacts')
    where source_id = $source_id and outreach.suppresses(marks)
)

select
    marks,
    list_name,
    donor_id,
    full_name,
    address,
    city,
    postal_code
from staged.cleaned_contacts_at_lines('flagged_lines')
