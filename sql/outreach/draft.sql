-- The recommended households: the mailing that `select` would create today with no limit.
-- Grain: one row per list and household.
select
    list_name,
    donor_id,
    household,
    score,
    expected_net
from outreach.standing
where is_recommended
