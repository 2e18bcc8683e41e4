-- Frozen, digest version 1. Keyed hashes of each person's id on its list, and of their name and building with its
-- postal code and with its town. `people` has list_name, is_zip and the raw cells donor_id, full_name, first_name,
-- last_name, address, address_2, city, state and postal_code. Other columns are passed through.
create or replace macro erasure.v1_compute_digests(people, secret) as table
    with cleaned_people as (
        select * from erasure.v1_clean_cells(people)
    ),

    split_names as (
        select
            *,
            erasure.v1_split_name(full_name) as parts
        from erasure.v1_add_address_keys('cleaned_people')
    ),

    keyed as (
        select
            * exclude (parts),
            coalesce(flatten(parts)[-1], '') as surname,
            case when parts[1] = [surname] then '' else coalesce(parts[1][1], '') end as given_name,
            nullif(given_name || '|' || surname, '|') || '|' || building as person
        from split_names
    ),

    keys as (
        select
            *,
            unnest([
                'id|' || list_name || '|' || donor_id,
                person || '|' || zip,
                person || '|' || town,
                if(zip is null and town is null, person, null)
            ]) as key
        from keyed
    )

    select
        * exclude (key, person, given_name, surname, building, zip, town),
        sha256(secret || sha256(secret || key)) as digest
    from keys
    where key is not null;
