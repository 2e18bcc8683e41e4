-- The suppressions in a gift export: its flags, and a death for each bequest received. They have only a donor id,
-- because no name or address is stored from a gift export.
with flagged_donors as (
    select
        clean.trim_contact_cell(donor_id) as donor_id,
        marks
    from $contacts
    where outreach.suppresses(marks)
    union
    select
        donor_id,
        'deceased' as marks
    from $gift_rows
    where is_bequest
)

select
    *,
    $list_name as list_name,
    null::varchar as full_name,
    null::varchar as address,
    null::varchar as city,
    null::varchar as postal_code
from flagged_donors
