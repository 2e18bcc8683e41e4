-- The id and address keys of the suppressions that apply to a list, hashed as in partition_match_keys.sql.
with ids as (
    select donor_id from outreach.suppressions
    where coalesce(list_name, $list_name) = $list_name
    union
    select donor_id from outreach.suppressed
    where list_name = $list_name
)

select
    coalesce(md5_number_lower(outreach.normalize_id(donor_id)), 0) as _id_key,
    0::ubigint as _address_key
from ids
union all
select
    0::ubigint as _id_key,
    coalesce(md5_number_lower(outreach.address_blocking_key(building)), 0) as _address_key
from outreach.normalize_address('outreach.suppressed_names')
