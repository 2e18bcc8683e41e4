-- The rows of $candidates and the campaign members that $suppressed_addresses match by name and address. This fails
-- closed: a part that one side omits (the unit, a second line, the city, a given name) counts as agreeing. An initial
-- or short form agrees with any name that it starts, and a nickname with its name. A suppression with no name matches
-- everyone at its address. $nicknames is a JSON array of pairs of names, in both orders.
-- A looser rule for addresses needs the same change in identity/address_candidates.
with parsed_suppressions as (
    select
        *,
        outreach.parse_name(full_name) as parsed_name
    from $suppressed_addresses
),

suppressed_persons as (
    select
        * exclude (full_name, parsed_name),
        outreach.surname(parsed_name) as surname,
        unnest(outreach.given_names(parsed_name)) as given_name
    from parsed_suppressions
),

nicknames as (
    select
        pair[1] as given_name,
        list(pair[2]) as other_names
    from unnest(from_json($nicknames, '[["varchar"]]')) as pairs (pair)
    group by given_name
),

suppressed as (
    select
        suppressed_persons.*,
        nicknames.other_names
    from suppressed_persons
    left join nicknames on suppressed_persons.given_name = nicknames.given_name
),

normalized_donors as (
    select * exclude (postal_key, city_key) from outreach.normalize_address($candidates)
    union all by name
    select * from outreach.member_snapshots
),

keyed_donors as materialized (
    select
        *,
        outreach.address_blocking_key(building) as blocking_key
    from normalized_donors
),

-- Parsing a name is slow, so it is done only for donors with the blocking key of a suppression.
parsed_donors as materialized (
    select
        keyed_donors.*,
        outreach.parse_name(keyed_donors.full_name) as parsed_name
    from keyed_donors
    semi join $suppressed_addresses as addresses on keyed_donors.blocking_key = addresses.blocking_key
),

donors as (
    select
        *,
        unnest(list_distinct([outreach.surname(parsed_name), ''])) as surname,
        outreach.given_names(parsed_name) as given_names,
        outreach.postal_key(postal_code) as postal_key,
        outreach.city_key(city) as city_key
    from parsed_donors
)

select distinct
    suppressed.suppression_id,
    suppressed.mark,
    donors.list_name,
    donors.donor_id,
    donors.full_name,
    donors.address,
    donors.city,
    donors.postal_code
from donors
inner join suppressed on donors.blocking_key = suppressed.blocking_key and donors.surname = suppressed.surname
where
    outreach.street_keys_match(suppressed.building, donors.building, suppressed.surname != '')
    and (donors.flat = suppressed.flat or suppressed.surname != '' and '' in (donors.flat, suppressed.flat))
    and coalesce(
        donors.postal_key = suppressed.postal_key or donors.city_key = suppressed.city_key,
        donors.postal_key = suppressed.postal_key,
        donors.city_key = suppressed.city_key,
        true
    )
    and (
        list_has_any(donors.given_names, suppressed.other_names)
        or list_bool_or(list_transform(
            donors.given_names,
            lambda donor_name: starts_with(suppressed.given_name, donor_name)
            or starts_with(donor_name, suppressed.given_name)
        ))
    )
