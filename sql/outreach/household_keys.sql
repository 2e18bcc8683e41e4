-- Returns the household key of each row of `relation`, which is shaped like staged.cleaned_contacts: a hash of
-- building, flat and postal code. It is null if the address is a placeholder, is flagged as bad, or has neither city
-- nor postal code on a list that has such a column.
create or replace macro outreach.household_keys(relation) as table
    with sources_with_location as (
        select distinct source_id
        from staged.columns
        where column_name in ('city', 'postal_code')
    ),

    addresses as (
        select
            source_id,
            line,
            address,
            city,
            postal_code,
            outreach.has_bad_address(marks) as is_address_bad
        from query_table(relation)
        where address is not null
    ),

    donors as materialized (
        select * exclude (address, city, postal_code)
        from outreach.normalize_address('addresses')
    ),

    -- A donor with a city but no postal code takes the code of other donors in the same building and city.
    inferred as (
        select
            with_code.source_id,
            with_code.building,
            with_code.city_key,
            min(with_code.postal_key) as postal_key
        from donors as with_code
        semi join donors as without_code
            on without_code.postal_key is null and with_code.building = without_code.building
        group by all
    )

    select
        donors.source_id,
        donors.line,
        donors.building,
        donors.flat,
        -- md5_number_lower gives the same value, at a quarter of the speed.
        case
            when not donors.is_address_bad
                then (md5_number(
                    donors.building || '|' || donors.flat || '|'
                    || coalesce(
                        donors.postal_key, inferred.postal_key, donors.city_key,
                        if(sources_with_location.source_id is null, '', null)
                    )
                ) >> 64)::ubigint
        end as household,
        donors.postal_key is null as lacks_code
    from donors
    left join sources_with_location on donors.source_id = sources_with_location.source_id
    left join inferred
        on
            donors.source_id = inferred.source_id
            and donors.building = inferred.building
            and donors.city_key = inferred.city_key;
