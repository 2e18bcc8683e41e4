-- Assigns the final id of each row of $source_id whose id is missing or duplicated. No id depends on row order.
-- $row_texts has the line and the concatenated named cells of each such row.
insert into staged.identities by name
with ambiguous_rows as (
    select
        contacts.*,
        row_texts.text,
        -- Generated ids are stored in campaigns, so they hash the raw name, with its HTML entities.
        lower(coalesce(
            clean.trim_contact_cell(contacts.full_name),
            nullif(concat_ws(
                ' ', clean.trim_contact_cell(contacts.first_name), clean.trim_contact_cell(contacts.last_name)
            ), '')
        )) as raw_name,
        lower(concat_ws('|', trim(contacts.address), trim(contacts.address_2), trim(contacts.city))) as raw_address,
        clean.trim_contact_cell(contacts.address) is not null as has_address
    from staged.contacts
    inner join $row_texts as row_texts on contacts.line = row_texts.line
    where contacts.source_id = $source_id
),

cleaned_rows as (
    select
        line,
        marks,
        text,
        raw_address,
        has_address,
        raw_name,
        clean.trim_contact_cell(donor_id) as raw_id,
        lower(full_name) as cleaned_name
    from clean.clean_contact_fields('ambiguous_rows')
),

resolved_rows as (
    select
        *,
        raw_id is not null and min(cleaned_name) over same_id != max(cleaned_name) over same_id as is_shared,
        row_number() over (partition by text order by line) as copy_number,
        case
            when is_shared then raw_id || '~' || md5(coalesce(raw_name, ''))[:6]
            when raw_id is not null then raw_id
            when cleaned_name is not null and has_address then 'auto-' || md5(raw_name || '|' || raw_address)[:16]
            -- Rows with no id and no name and address are different donors, even if their cells are equal.
            else 'auto-' || md5(text)[:16] || if(copy_number > 1, '-' || copy_number, '')
        end as donor_id
    from cleaned_rows
    window same_id as (partition by raw_id)
)

select
    $source_id as source_id,
    line,
    donor_id,
    array_to_string(list_sort(list(distinct marks) over (partition by coalesce(raw_id, donor_id))), ' ') as marks,
    first_value(line) over (partition by donor_id order by length(text) desc, text asc, line asc) as kept_line,
    case
        when line != kept_line then 'repeat'
        when raw_id is null then 'missing'
        when is_shared then 'shared'
        else 'kept'
    end as outcome
from resolved_rows
