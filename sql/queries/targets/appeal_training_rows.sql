-- The rows of a list's past appeal, without donors who refused profiling, including those who have left the list.
-- Grain: one row per letter.
with refusals as (
    select donor_id from giving.profiling_refusals
    where list_name = $list_name
    union
    select suppressions.donor_id
    from outreach.suppressions
    anti join outreach.suppression_matches as matches on suppressions.suppression_id = matches.suppression_id
    where not outreach.may_be_profiled(suppressions.mark) and coalesce(suppressions.list_name = $list_name, true)
)

select letters.*
from results.letters
anti join refusals on letters.donor_id = refusals.donor_id
where letters.list_name = $list_name
