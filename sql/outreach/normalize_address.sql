-- Returns the rows of `relation`, which has address, city and postal_code, with keys that are equal for equal
-- addresses: building (the normalized address without its unit, or null for a placeholder), flat (the unit), postal_key
-- and city_key. Each distinct street is normalized once.
create or replace macro outreach.normalize_address(relation) as table
    with split_addresses as (
        select
            *,
            split_part(address, ' ', 1) as first_word,
            outreach.is_house_number(first_word) as is_numbered,
            if(is_numbered, substring(address, strlen(first_word) + 2), address) as street_text
        from query_table(relation)
    ),

    normalized_streets as (
        select
            street_text,
            regexp_replace(outreach.normalize_street(street_text), '\b' || $po_box_spellings || '\b', 'po box') as words
        from split_addresses
        group by street_text
    ),

    -- A bare number after the street type is a unit.
    labeled_units as (
        select
            street_text,
            regexp_replace(
                words, '\b(' || $street_types_before_unit || ') (\d+( [a-z])?)$', '\1 apt \2'
            ) as labeled_words
        from normalized_streets
    ),

    street_keys as (
        select
            street_text,
            array_to_string(regexp_extract_all(labeled_words, outreach.unit_pattern(), 1), ' ') as flat,
            trim(replace(regexp_replace(labeled_words, outreach.unit_pattern(), '', 'g'), '  ', ' ')) as street,
            regexp_matches(street, '\pL') and not regexp_full_match(street, $placeholder_addresses) as is_usable
        from labeled_units
    )

    select
        split_addresses.* exclude (first_word, is_numbered, street_text),
        case
            when street_keys.is_usable and split_addresses.is_numbered
                then split_addresses.first_word || ' ' || street_keys.street
            when street_keys.is_usable then street_keys.street
        end as building,
        street_keys.flat,
        outreach.postal_key(split_addresses.postal_code) as postal_key,
        outreach.city_key(split_addresses.city) as city_key
    from split_addresses
    left join street_keys on split_addresses.street_text = street_keys.street_text;
