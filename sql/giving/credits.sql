-- The gifts attributed to a campaign: any from a member of a mailed or control household within its response window. An
-- appeal code is not required, since a control group has none. A recurring payment does not depend on the letter, so it
-- counts only with the campaign's code. Where windows overlap, a gift goes to the campaign that its code names, or else
-- to the latest.
-- Grain: one row per credited gift.
select
    response_windows.campaign_id,
    response_windows.campaign,
    members.household_rank,
    members.is_control,
    gifts.* exclude (entry),
    coalesce(lower(gifts.appeal_code) = lower(response_windows.appeal_code), false) as has_code
from outreach.members
inner join giving.response_windows on members.campaign_id = response_windows.campaign_id
inner join giving.gifts
    on
        response_windows.list_name = gifts.list_name and members.donor_id = gifts.donor_id
        and gifts.gift_date between response_windows.mailed_date and response_windows.closing_date
where has_code or not gifts.is_recurring
qualify
    row_number() over (
        partition by gifts.entry
        order by
            response_windows.is_exported desc, has_code desc, response_windows.mailed_date desc,
            response_windows.campaign_id desc
    ) = 1
