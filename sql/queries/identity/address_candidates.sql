-- The donors to compare with $suppressed_addresses: $changed_donors, and a superset of those that identity/name_matches
-- can match to the addresses of run $since_run_id or later. Normalizing an address is slow, so donors are blocked on
-- what needs no normalization: the house number, with the postal code or city.
with suppressed as (
    select
        -- Null pairs with every donor whose address does not start with a house number.
        unnest([split_part(blocking_key, ' ', 1), null]) as house_number,
        postal_key,
        city_key
    from $suppressed_addresses
    where run_id >= $since_run_id
),

-- The combinations of null keys that leave a donor nothing to compare with the suppression, which counts as agreement.
incomparable as (
    select hash(suppressed.house_number, postal.is_null, city.is_null) as block_hash
    from suppressed
    cross join (values (true), (false)) as postal (is_null)
    cross join (values (true), (false)) as city (is_null)
    where (postal.is_null or suppressed.postal_key is null) and (city.is_null or suppressed.city_key is null)
),

donors as (
    select
        list_name,
        donor_id,
        full_name,
        address,
        city,
        postal_code,
        split_part(address, ' ', 1) as first_word,
        -- A blocking key starts at a digit, so it would omit the first character of "+5" or ".5".
        case when first_word >= '0' and outreach.is_house_number(first_word) then first_word end as house_number,
        outreach.postal_key(postal_code) as postal_key,
        outreach.city_key(city) as city_key
    from staged.cleaned_contacts
)

select
    list_name,
    donor_id,
    full_name,
    address,
    city,
    postal_code
from donors
where
    hash(house_number, postal_key) in (
        select hash(suppressed.house_number, suppressed.postal_key) from suppressed
        where suppressed.postal_key is not null
    )
    or hash(house_number, city_key) in (
        select hash(suppressed.house_number, suppressed.city_key) from suppressed
        where suppressed.city_key is not null
    )
    or hash(house_number, postal_key is null, city_key is null) in (select incomparable.block_hash from incomparable)
union all
select
    list_name,
    donor_id,
    full_name,
    address,
    city,
    postal_code
from $changed_donors
