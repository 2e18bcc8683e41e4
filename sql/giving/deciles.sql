-- Forecast and actual results for each decile of a campaign's letters, the highest ranked first. Where basis is census,
-- mean_score is the probability of a high income, not of a gift, and forecast_revenue is null.
-- Grain: one row per campaign, basis and decile.
with ranked as (
    select
        *,
        scores.get_basis(expected_gift) as basis,
        ntile(10) over (partition by campaign_id, basis order by household_rank) as decile
    from giving.outcomes
    where is_mailed and score is not null
)

select
    campaign,
    basis,
    decile,
    count(*) as letters,
    avg(score) as mean_score,
    count(*) filter (where responded) as responses,
    responses / letters as response,
    giving.wilson_bound(responses, letters, -1) as response_low,
    giving.wilson_bound(responses, letters, 1) as response_high,
    sum(expected_gift) as forecast_revenue,
    round(sum(amount), 2) as revenue
from ranked
group by campaign, basis, decile
