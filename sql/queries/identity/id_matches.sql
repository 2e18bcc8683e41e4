-- The rows of $donors and the campaign members that suppressions match by id. An id from a file that equals no donor's
-- id also matches ids with the same outreach.normalize_id, because a spreadsheet may have dropped its zeros.
with candidates as (
    select
        list_name,
        donor_id,
        full_name,
        address,
        city,
        postal_code
    from $donors
    union all
    select * exclude (building, flat) from outreach.member_snapshots
),

similar_ids as materialized (
    select
        suppressions.suppression_id,
        suppressions.mark,
        candidates.*,
        nullif(suppressions.donor_id, candidates.donor_id) as inexact_id
    from candidates
    inner join outreach.suppressions
        on
            outreach.normalize_id(candidates.donor_id) = outreach.normalize_id(suppressions.donor_id)
            and candidates.list_name = coalesce(suppressions.list_name, candidates.list_name)
    where suppressions.is_from_file or candidates.donor_id = suppressions.donor_id
),

exact_ids as (
    select
        existing.list_name,
        existing.donor_id
    from outreach.match_candidates as existing
    semi join similar_ids on existing.donor_id = similar_ids.inexact_id
)

select similar_ids.* exclude (inexact_id)
from similar_ids
anti join exact_ids on similar_ids.list_name = exact_ids.list_name and similar_ids.inexact_id = exact_ids.donor_id
