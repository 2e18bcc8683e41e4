-- The names and normalized addresses to match: those recorded in run $since_run_id or later, and older ones that have
-- the blocking key of one of $changed_donors.
with changed_keys as (
    select outreach.address_blocking_key(building) as blocking_key
    from outreach.normalize_address($changed_donors)
)

select
    * exclude (address, city, postal_code),
    outreach.address_blocking_key(building) as blocking_key
from outreach.normalize_address('outreach.suppressed_names')
where
    building is not null
    and (run_id >= $since_run_id or blocking_key in (select changed_keys.blocking_key from changed_keys))
