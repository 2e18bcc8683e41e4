-- Donors whose postal code is too short for a ZIP or ZIP+4 and could not be repaired, where the header contains ZIP, or
-- the state has two letters and is not one of four_digit_postcode_states.
-- Grain: one row per list and donor.
with candidates as (
    select * from staged.contacts
    where
        strlen(postal_code) not in (5, 10) or postal_code not between '0' and ':' or postal_code like '% '
        or contains(postal_code, '.')
),

-- clean.clean_contact_fields also decodes entities, which would make this view five times as slow to plan.
trimmed as (
    select
        source_id,
        list_name,
        donor_id,
        is_zip,
        clean.trim_contact_cell(state) as state,
        clean.trim_contact_cell(postal_code) as postal_code
    from staged.apply_resolved_ids('candidates')
),

contacts as (
    select * replace (clean.repair_postal_code(postal_code, state, is_zip) as postal_code) from trimmed
)

select
    contacts.list_name,
    contacts.donor_id,
    contacts.state,
    contacts.postal_code
from contacts
inner join staged.columns on contacts.source_id = columns.source_id and columns.column_name = 'postal_code'
where
    strlen(contacts.postal_code) not in (5, 10) and regexp_full_match(contacts.postal_code, '\d{1,4}(-\d{4})?|\d{7,8}')
    and (
        columns.header ilike '%zip%'
        or strlen(contacts.state) = 2 and upper(contacts.state) not in ($four_digit_postcode_states)
    )
