-- Frozen, digest version 1. The rows of `people` with the keys building, zip and town.
create or replace macro erasure.v1_add_address_keys(people) as table
    with numbered as (
        select
            *,
            split_part(address, ' ', 1) as first_word,
            coalesce(try_cast(first_word as ubigint) is not null, false) as is_numbered,
            if(is_numbered, substring(address, strlen(first_word) + 2), address) as street_text
        from query_table(people)
    ),

    spelled as (
        select
            street_text,
            regexp_replace(erasure.v1_normalize_street(street_text), '\b(p o|post office) box\b', 'po box') as words
        from numbered
        group by street_text
    ),

    -- A number after the street type is a unit number.
    flagged as (
        select
            street_text,
            regexp_replace(words, '\b(st|ave|ln|dr|blvd|ct|pl|ter) (\d+( [a-z])?)$', '\1 apt \2') as marked
        from spelled
    ),

    streets as (
        select
            street_text,
            trim(replace(
                regexp_replace(marked, '(?:\bapt )+(\d+(?: [a-z]\b)?|[a-z]\d*)\b', '', 'g'), '  ', ' '
            )) as street,
            regexp_matches(street, '\pL') and not regexp_full_match(
                street,
                '(apt |bad |invalid |unknown )?(address|fixed abode|current address)( unknown| on file| given)?|unknown'
                || '|n a|na|none|null|nan|tbd|tbc|x+|homeless|moved|gone away'
                || '|return(ed)? (mail|to sender)|not (known|given)'
            ) as is_usable
        from flagged
    )

    select
        numbered.* exclude (first_word, is_numbered, street_text),
        case
            when
                streets.is_usable
                then if(numbered.is_numbered, numbered.first_word || ' ' || streets.street, streets.street)
        end as building,
        case
            when strlen(numbered.postal_code) = 5 then upper(numbered.postal_code)
            when regexp_full_match(numbered.postal_code, '\d{5}[- ]?\d{4}') then numbered.postal_code[:5]
            when regexp_full_match(numbered.postal_code, '\d{4}') then '0' || numbered.postal_code
            else upper(replace(numbered.postal_code, ' ', ''))
        end as zip,
        lower(replace(numbered.city, '.', '')) as town
    from numbered
    left join streets on numbered.street_text = streets.street_text;
