-- Each donor's giving features at the start of the date as_of: only earlier gifts and campaigns are read. A donor with
-- no earlier gift, or who refuses profiling, has no row.
-- Grain: one row per list and donor.
create or replace macro giving.features(as_of) as table
    with prior_gifts as (
        select
            *,
            as_of::date - gift_date as days_ago
        from giving.gifts
        where gift_date < as_of::date
    ),

    totals as (
        select
            list_name,
            donor_id,
            min(days_ago) as days_since_last_gift,
            max(days_ago) as days_since_first_gift,
            count(*) as gift_count,
            sum((days_ago <= 365)::int) as gifts_last_year,
            sum((days_ago <= 1095)::int) as gifts_last_3_years,
            sum(is_recurring::int) as recurring_gifts,
            sum((appeal_code is not null)::int) as appeal_gifts,
            round(sum(amount), 2) as total_amount,
            max(amount) as largest_amount,
            -- The largest gift of the last day. A scalar key sorts much faster than a struct.
            arg_max(amount, amount - days_ago * 1e10) as last_amount,
            round(sum(if(days_ago <= 365, amount, 0)), 2) as amount_last_year,
            round(sum(if(days_ago between 366 and 730, amount, 0)), 2) as amount_year_before
        from prior_gifts
        group by list_name, donor_id
    ),

    responses as (
        select distinct
            campaign_id,
            household_rank
        from giving.credits
        where gift_date < as_of::date
    ),

    mailings as (
        select
            campaigns.list_name,
            members.donor_id,
            count(*) as campaigns_mailed,
            count(responses.campaign_id) as campaigns_answered
        from outreach.members
        inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id
        left join
            responses
            on members.campaign_id = responses.campaign_id and members.household_rank = responses.household_rank
        where campaigns.exported_date < as_of::date and not members.is_control
        group by campaigns.list_name, members.donor_id
    )

    select
        totals.list_name,
        totals.donor_id,
        totals.days_since_last_gift::double as days_since_last_gift,
        totals.days_since_first_gift::double as days_since_first_gift,
        totals.gift_count::double as gift_count,
        totals.gifts_last_year::double as gifts_last_year,
        totals.gifts_last_3_years::double as gifts_last_3_years,
        totals.recurring_gifts::double as recurring_gifts,
        totals.total_amount,
        totals.total_amount / totals.gift_count as mean_amount,
        totals.largest_amount,
        totals.last_amount,
        totals.amount_last_year,
        -- From -1 (stopped) to 1 (began), and 0 for someone who gave the same, or nothing, in both years.
        (totals.amount_last_year - totals.amount_year_before)
        / greatest(totals.amount_last_year + totals.amount_year_before, 0.01) as giving_trend,
        totals.appeal_gifts::double as appeal_gifts,
        coalesce(mailings.campaigns_mailed, 0)::double as campaigns_mailed,
        coalesce(mailings.campaigns_answered, 0)::double as campaigns_answered
    from totals
    left join mailings on totals.list_name = mailings.list_name and totals.donor_id = mailings.donor_id
    anti join giving.profiling_refusals
        on totals.list_name = profiling_refusals.list_name and totals.donor_id = profiling_refusals.donor_id;
