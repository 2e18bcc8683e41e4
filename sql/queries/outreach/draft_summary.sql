-- The donor counts of $totals.
-- Grain: one row.
select
    coalesce(sum(donor_count), 0) as donors,
    coalesce(sum(donor_count) filter (where step in (select step from outreach.suppression_reasons)), 0) as suppressed,
    coalesce(sum(donor_count) filter (where step = 'eligible'), 0) as eligible,
    coalesce(sum(donor_count) filter (where is_recommended), 0) as letters,
    coalesce(list(distinct basis), []) as bases,
    count(expected_revenue) > 0 as has_predicted_amounts
from $totals
