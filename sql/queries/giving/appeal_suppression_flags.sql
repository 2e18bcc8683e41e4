-- The suppressions in a past appeal's own columns, including those on rows that are rejected for training.
select
    $list_name as list_name,
    clean.trim_contact_cell(donor_id) as donor_id,
    full_name,
    address,
    city,
    postal_code,
    marks
from clean.clean_contact_fields($contacts)
where outreach.suppresses(marks)
