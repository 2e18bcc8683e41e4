-- Returns the rows of `relation`, which is shaped like staged.contacts, with cleaned names and addresses. Each step is
-- a separate CTE, because a nested macro is planned again for each reference to it in the outer macro.
create or replace macro clean.clean_contact_fields(relation) as table
    -- The decoder is slow to plan, so it is called once, on a list of the cells.
    with decoded_contacts as (
        select
            *,
            case
                when
                    contains(full_name, '&') or contains(title, '&') or contains(first_name, '&')
                    or contains(last_name, '&') or contains(address, '&') or contains(address_2, '&')
                    or contains(city, '&') or contains(state, '&')
                    then list_transform(
                        list_transform(
                            [full_name, title, first_name, last_name, address, address_2, city, state],
                            lambda raw_text: clean.decode_entities(raw_text)
                        ),
                        lambda decoded_text: clean.trim_contact_cell(decoded_text)
                    )
            end as decoded_cells
        from query_table(relation)
    ),

    trimmed_contacts as (
        select
            * exclude (decoded_cells) replace (
                if(contains(full_name, '&'), decoded_cells[1], clean.trim_contact_cell(full_name)) as full_name,
                if(contains(title, '&'), decoded_cells[2], clean.trim_contact_cell(title)) as title,
                if(contains(first_name, '&'), decoded_cells[3], clean.trim_contact_cell(first_name)) as first_name,
                if(contains(last_name, '&'), decoded_cells[4], clean.trim_contact_cell(last_name)) as last_name,
                if(contains(address, '&'), decoded_cells[5], clean.trim_contact_cell(address)) as address,
                if(contains(address_2, '&'), decoded_cells[6], clean.trim_contact_cell(address_2)) as address_2,
                if(contains(city, '&'), decoded_cells[7], clean.trim_contact_cell(city)) as city,
                if(contains(state, '&'), decoded_cells[8], clean.trim_contact_cell(state)) as state,
                clean.trim_contact_cell(postal_code) as postal_code
            )
        from decoded_contacts
    )

    select
        * exclude (address_2, is_zip) replace (
            coalesce(full_name, nullif(concat_ws(' ', first_name, last_name), '')) as full_name,
            if(address_2 is null, address, concat_ws(', ', address, address_2)) as address,
            clean.repair_postal_code(postal_code, state, is_zip) as postal_code
        )
    from trimmed_contacts;
