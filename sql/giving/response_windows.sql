-- The period in which a gift counts as a response to each campaign: response_days from its first export or, until it is
-- exported, from its selection. is_complete is true once the campaign is exported, the period has ended, and gifts have
-- been imported up to its end.
-- Grain: one row per campaign.
with latest_gifts as (
    select
        gifts.list_name,
        max(gifts.gift_date) filter (where gifts.gift_date <= rules.today) as last_past_date,
        max(gifts.gift_date) as latest_gift_date
    from giving.gifts
    cross join outreach.rules
    group by gifts.list_name
)

select
    campaigns.campaign_id,
    campaigns.campaign,
    campaigns.list_name,
    campaigns.appeal_code,
    campaigns.exported_date is not null as is_exported,
    coalesce(campaigns.exported_date, campaigns.selected_date) as mailed_date,
    mailed_date + rules.response_days - 1 as closing_date,
    latest_gifts.latest_gift_date,
    closing_date >= rules.today as is_open,
    -- A small charity can go days without a gift, so a later import also shows that none is missing.
    coalesce(
        is_exported and not is_open and latest_gifts.last_past_date >= mailed_date
        and greatest(latest_gifts.last_past_date, imports.imported_date - 1) >= closing_date,
        false
    ) as is_complete
from outreach.campaigns
cross join outreach.rules
left join latest_gifts on campaigns.list_name = latest_gifts.list_name
left join giving.imports on campaigns.list_name = imports.list_name
