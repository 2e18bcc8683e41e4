-- The cumulative forecast for the eligible households of $basis in $totals, in rank order. Scores are calibrated, so
-- their sum is the expected number of positive outcomes.
-- Grain: one row per band and value of is_recommended.
with cumulative as (
    select
        is_recommended,
        sum(donor_count) over rank_order as letters,
        sum(score_sum) over rank_order as expected_hits,
        sum(expected_revenue) over rank_order as expected_revenue
    from $totals
    where step = 'eligible' and basis = $basis
    window rank_order as (order by band desc, is_recommended desc)
)

select
    *,
    giving.net_revenue(expected_revenue, letters, $cost_per_letter::double) as expected_net
from cumulative
order by letters
