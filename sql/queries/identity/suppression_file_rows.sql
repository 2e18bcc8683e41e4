-- The cleaned rows of the suppression file $contacts. A row gets the reason $mark, unless it gives another reason or
-- explicitly is not an opt-out.
select
    line,
    $list_name::varchar as list_name,
    clean.trim_contact_cell(donor_id) as donor_id,
    full_name,
    address,
    city,
    postal_code,
    case
        when outreach.suppresses(marks) then marks
        when not contains(marks, 'willing') then $mark
    end as marks
from clean.clean_contact_fields($contacts)
