-- The lines of $staged_suppressions that were applied but match no donor.
with matched as (
    select suppressions.* from outreach.suppressions
    semi join outreach.suppression_matches as matches on suppressions.suppression_id = matches.suppression_id
)

select incoming.line
from $staged_suppressions as incoming
anti join matched
    on
        (
            incoming.list_name, incoming.donor_id, incoming.full_name, incoming.address, incoming.city,
            incoming.postal_code
        )
        is not distinct from
        (matched.list_name, matched.donor_id, matched.full_name, matched.address, matched.city, matched.postal_code)
where incoming.marks is not null and coalesce(incoming.donor_id, incoming.address) is not null
order by incoming.line
