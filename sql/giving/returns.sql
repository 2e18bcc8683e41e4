-- The cost and revenue of each campaign's letters. The cost includes seed addresses and excludes pulled letters. The
-- revenue includes gifts that would have come without a letter: giving.lifts has the incremental amount.
-- Grain: one row per campaign.
with totals as (
    select
        campaign_id,
        count(*) filter (where is_mailed) as letters,
        count(*) filter (where not is_mailed and not is_control) as pulled,
        count(*) filter (where is_mailed and responded) as responses,
        coalesce(round(sum(amount) filter (where is_mailed), 2), 0) as revenue,
        max(amount) filter (where is_mailed) as largest_amount
    from giving.outcomes
    group by campaign_id
)

select
    response_windows.*,
    totals.* exclude (campaign_id),
    campaigns.cost_per_letter,
    giving.count_billed_letters(totals.letters, campaigns.seed_addresses) * campaigns.cost_per_letter as cost,
    totals.responses / nullif(totals.letters, 0) as response,
    totals.revenue / nullif(totals.responses, 0) as mean_amount,
    giving.net_revenue(
        totals.revenue, giving.count_billed_letters(totals.letters, campaigns.seed_addresses), campaigns.cost_per_letter
    ) as net,
    totals.revenue / nullif(cost, 0) as revenue_per_cost
from giving.response_windows
inner join totals on response_windows.campaign_id = totals.campaign_id
inner join outreach.campaigns on response_windows.campaign_id = campaigns.campaign_id
