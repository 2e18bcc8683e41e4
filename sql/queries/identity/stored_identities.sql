-- Every stored name and address with its id, and the id $donor_id itself, of which only scores may remain.
-- Lists give their raw cells, so that their digests do not depend on the cleaning rules.
with stored as (
    select * exclude (building, flat) from outreach.member_snapshots
    union
    select
        list_name,
        donor_id,
        full_name,
        address,
        city,
        postal_code
    from outreach.suppression_matches
    union
    select
        list_name,
        donor_id,
        full_name,
        address,
        city,
        postal_code
    from outreach.suppressions
)

select
    list_name,
    donor_id,
    full_name,
    first_name,
    last_name,
    address,
    address_2,
    city,
    state,
    postal_code,
    is_zip
from staged.apply_resolved_ids('staged.contacts')
union all by name
select * from stored
union all by name
select
    $list_name as list_name,
    $donor_id as donor_id
