-- Hashes of each row's normalized id, address blocking key and identity. The hash of a null is 0.
-- Grain: one row per row of the partition, in input order.
select
    coalesce(md5_number_lower(outreach.normalize_id(donor_id)), 0) as _id_key,
    coalesce(md5_number_lower(outreach.address_blocking_key(building)), 0) as _address_key,
    coalesce(
        md5_number_lower(coalesce(donor_id, concat(full_name, '|', city, '|', postal_code, '|') || address)), 0
    ) as _person_key
from outreach.normalize_address('clean.contacts')
order by line
