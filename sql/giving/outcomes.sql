-- What each household of a campaign gave, under its addressee's id. A household whose letter was pulled stays in its
-- group, with is_mailed false: opt-outs and deaths remove no one from the control group, so removing them from the
-- mailed group would bias the lift.
-- Grain: one row per campaign and household.
with households as (
    select
        members.campaign_id,
        members.household_rank,
        members.is_control,
        bool_or(not members.is_control and (states.pulled_for is null or states.is_in_last_export is true))
            as is_mailed,
        first(
            { 'donor_id': members.donor_id, 'score': members.score, 'expected_gift': members.expected_gift }
            order by
                outreach.priority(
                    members.score,
                    outreach.expected_net(members.score, members.expected_gift, campaigns.cost_per_letter)
                ) desc nulls last,
                members.donor_id asc
        ) as addressee
    from outreach.members
    inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id
    left join
        outreach.member_states as states
        on members.campaign_id = states.campaign_id and members.donor_id = states.donor_id
    group by members.campaign_id, members.household_rank, members.is_control
),

credited as (
    select
        campaign_id,
        household_rank,
        count(*) as gifts,
        round(sum(amount), 2) as amount
    from giving.credits
    group by campaign_id, household_rank
)

select
    response_windows.campaign,
    response_windows.list_name,
    households.addressee['donor_id'] as donor_id,
    households.household_rank,
    households.is_control,
    households.is_mailed,
    if(profiling_refusals.donor_id is null, households.addressee['score'], null) as score,
    if(profiling_refusals.donor_id is null, households.addressee['expected_gift'], null) as expected_gift,
    response_windows.mailed_date,
    response_windows.is_complete,
    credited.gifts is not null as responded,
    coalesce(credited.gifts, 0) as gifts,
    coalesce(credited.amount, 0) as amount,
    response_windows.campaign_id
from households
inner join giving.response_windows on households.campaign_id = response_windows.campaign_id
left join credited
    on households.campaign_id = credited.campaign_id and households.household_rank = credited.household_rank
left join
    giving.profiling_refusals
    on
        response_windows.list_name = profiling_refusals.list_name
        and households.addressee['donor_id'] = profiling_refusals.donor_id
