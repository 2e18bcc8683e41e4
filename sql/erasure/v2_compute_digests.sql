-- Frozen, digest version 2. erasure.v1_compute_digests of cells whose HTML entities are decoded, and whose numeric
-- postal code has no decimal part and, if it has seven or eight digits, has a ZIP+4's leading zeros.
create or replace macro erasure.v2_compute_digests(people, secret) as table
    with decoded_people as (
        select
            * replace (
                erasure.v2_decode_entities(full_name) as full_name,
                erasure.v2_decode_entities(first_name) as first_name,
                erasure.v2_decode_entities(last_name) as last_name,
                erasure.v2_decode_entities(address) as address,
                erasure.v2_decode_entities(address_2) as address_2,
                erasure.v2_decode_entities(city) as city,
                erasure.v2_decode_entities(state) as state,
                erasure.v1_trim_cell(postal_code) as postal_code
            )
        from query_table(people)
    ),

    repaired_people as (
        select
            * replace (
                case
                    when regexp_full_match(postal_code, '([1-9]\d{7}|[5-9]\d{6})(\.00?)?')
                        then lpad(split_part(postal_code, '.', 1), 9, '0')
                    when regexp_full_match(postal_code, '\d+\.00?') then split_part(postal_code, '.', 1)
                    else postal_code
                end as postal_code
            )
        from decoded_people
    )

    select * from erasure.v1_compute_digests('repaired_people', secret);
