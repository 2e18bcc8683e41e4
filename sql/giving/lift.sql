-- The effect of mailing, from any relation with a row per household and the columns campaign, is_control, responded and
-- amount. The 95% interval of the response is Newcombe's, which is valid for few responses; that of the amount is
-- Welch's, with the normal quantile. A campaign without both groups has no row.
-- Grain: one row per campaign.
create or replace macro giving.lift(relation) as table
    with arms as (
        select
            campaign,
            is_control,
            count(*) as households,
            sum(responded::int)::bigint as responses,
            responses / households as response,
            response - giving.wilson_bound(responses, households, -1) as lower_margin,
            giving.wilson_bound(responses, households, 1) - response as upper_margin,
            avg(amount) as mean_amount,
            coalesce(var_samp(amount), 0) / count(amount) as variance
        from query_table(relation)
        group by campaign, is_control
    )

    select
        mailed.campaign,
        mailed.households as mailed_households,
        controls.households as control_households,
        mailed.responses as mailed_responses,
        controls.responses as control_responses,
        mailed.response as mailed_response,
        controls.response as control_response,
        mailed.response - controls.response as response_lift,
        response_lift - sqrt(mailed.lower_margin ** 2 + controls.upper_margin ** 2) as response_lift_low,
        response_lift + sqrt(mailed.upper_margin ** 2 + controls.lower_margin ** 2) as response_lift_high,
        mailed.mean_amount as mailed_amount,
        controls.mean_amount as control_amount,
        mailed.mean_amount - controls.mean_amount as amount_lift,
        amount_lift - 1.959964e0 * sqrt(mailed.variance + controls.variance) as amount_lift_low,
        amount_lift + 1.959964e0 * sqrt(mailed.variance + controls.variance) as amount_lift_high
    from arms as mailed
    inner join arms as controls on mailed.campaign = controls.campaign
    where controls.is_control and not mailed.is_control;
