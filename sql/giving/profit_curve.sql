-- The cumulative net revenue of a campaign's letters in rank order, in up to 200 steps. forecast_net is null from the
-- first letter that was selected by census score.
-- Grain: one row per campaign and step.
with ranked as (
    select
        *,
        ntile(200) over (partition by campaign_id order by household_rank) as step
    from giving.outcomes
    where is_mailed
),

steps as (
    select
        campaign_id,
        step,
        (sum(count(*)) over cumulative)::bigint as letters,
        sum(count(score) filter (where scores.get_basis(expected_gift) = 'census')) over cumulative as census_letters,
        sum(sum(amount)) over cumulative as revenue,
        sum(sum(expected_gift)) over cumulative as forecast_revenue
    from ranked
    group by campaign_id, step
    window cumulative as (partition by campaign_id order by step)
),

billed_steps as (
    select
        steps.*,
        campaigns.campaign,
        campaigns.cost_per_letter,
        giving.count_billed_letters(steps.letters, campaigns.seed_addresses) as billed_letter_count
    from steps
    inner join outreach.campaigns on steps.campaign_id = campaigns.campaign_id
)

select
    campaign,
    step,
    letters,
    billed_letter_count * cost_per_letter as cost,
    giving.net_revenue(revenue, billed_letter_count, cost_per_letter) as net,
    if(census_letters = 0, giving.net_revenue(forecast_revenue, billed_letter_count, cost_per_letter), null)
        as forecast_net
from billed_steps
