-- The latest $max_campaigns campaigns of a list, with their counts and cost.
-- Grain: one row per campaign.
with counts as (
    select
        members.campaign_id,
        count(distinct members.household_rank) filter (where not members.is_control) as letters,
        count(distinct members.household_rank) filter (where members.is_control) as controls,
        count(distinct states.household_rank) filter (where states.pulled_for is not null) as pulled
    from outreach.members
    left join
        outreach.member_states as states
        on members.campaign_id = states.campaign_id and members.donor_id = states.donor_id
    group by members.campaign_id
)

select
    campaigns.campaign,
    campaigns.selected_date,
    campaigns.exported_date,
    counts.* exclude (campaign_id),
    giving.count_billed_letters(counts.letters, campaigns.seed_addresses) * campaigns.cost_per_letter as cost
from outreach.campaigns
inner join counts on campaigns.campaign_id = counts.campaign_id
where campaigns.list_name = $list_name
order by campaigns.campaign_id desc
limit $max_campaigns
