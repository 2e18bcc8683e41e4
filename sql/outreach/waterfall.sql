-- The number of donors that each step removed from each campaign. The last row's remaining is the number of letters.
-- The step 'loses money' is listed only if it removed a donor.
-- Grain: one row per campaign and step.
with step_counts as (
    select
        campaign_id,
        step,
        count(*) as donor_count
    from outreach.decisions
    group by all
),

totals as (
    select
        campaign_id,
        sum(donor_count) as donor_count
    from step_counts
    group by campaign_id
)

select
    campaigns.campaign,
    steps.step,
    coalesce(step_counts.donor_count, 0) as removed,
    (totals.donor_count - sum(removed) over (partition by campaigns.campaign order by steps.position))::bigint
        as remaining,
    steps.position,
    steps.meaning
from outreach.campaigns
inner join totals on campaigns.campaign_id = totals.campaign_id
cross join outreach.steps
left join step_counts on campaigns.campaign_id = step_counts.campaign_id and steps.step = step_counts.step
where steps.step != 'loses money' or step_counts.donor_count > 0
order by campaigns.campaign_id, steps.position
