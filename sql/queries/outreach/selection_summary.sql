-- The forecast for the letters in $households. Letters with and without a predicted amount are summed separately.
-- Grain: one row.
select
    count(expected_gift) as by_results,
    coalesce(sum(score) filter (where expected_gift is null), 0) as expected_hits,
    coalesce(sum(score) filter (where expected_gift is not null), 0) as expected_gifts,
    coalesce(sum(expected_gift), 0) as expected_revenue,
    giving.net_revenue(expected_revenue, by_results, $cost_per_letter::double) as expected_net
from $households
where not is_control
