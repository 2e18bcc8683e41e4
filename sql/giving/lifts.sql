-- Each campaign against its control group, with 95% intervals. added_net is the revenue that the letters added,
-- less their cost.
-- Grain: one row per campaign that has a control group.
with costs as (
    select
        campaigns.campaign,
        campaigns.cost_per_letter,
        giving.count_billed_letters(returns.letters, campaigns.seed_addresses) as letter_count
    from giving.returns
    inner join outreach.campaigns on returns.campaign_id = campaigns.campaign_id
)

select
    lift.*,
    giving.net_revenue(lift.amount_lift * lift.mailed_households, costs.letter_count, costs.cost_per_letter)
        as added_net,
    giving.net_revenue(lift.amount_lift_low * lift.mailed_households, costs.letter_count, costs.cost_per_letter)
        as added_net_low,
    giving.net_revenue(lift.amount_lift_high * lift.mailed_households, costs.letter_count, costs.cost_per_letter)
        as added_net_high
from giving.lift('giving.outcomes') as lift
inner join costs on lift.campaign = costs.campaign
