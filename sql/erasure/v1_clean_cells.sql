-- Frozen, digest version 1. The rows of `relation` with trimmed cells, one full_name and one address.
create or replace macro erasure.v1_clean_cells(relation) as table
    with tidied as (
        select
            * replace (
                erasure.v1_trim_cell(full_name) as full_name,
                erasure.v1_trim_cell(donor_id) as donor_id,
                erasure.v1_trim_cell(first_name) as first_name,
                erasure.v1_trim_cell(last_name) as last_name,
                erasure.v1_trim_cell(address) as address,
                erasure.v1_trim_cell(address_2) as address_2,
                erasure.v1_trim_cell(city) as city,
                erasure.v1_trim_cell(state) as state,
                erasure.v1_trim_cell(postal_code) as postal_code
            )
        from query_table(relation)
    )

    select
        * exclude (first_name, last_name, address_2, state, is_zip) replace (
            coalesce(full_name, nullif(concat_ws(' ', first_name, last_name), '')) as full_name,
            if(address_2 is null, address, concat_ws(', ', address, address_2)) as address,
            erasure.v1_pad_zip(postal_code, state, is_zip) as postal_code
        )
    from tidied;
