-- Three ask amounts for the reply card. ask_low is the median of the donor's last three gifts, so that one outlier does
-- not set it; the others are 1.5 and 2 times that. A donor who never gave, or who refuses profiling, starts from the
-- list's median first gift. All are rounded up, and lie between least_ask and most_ask.
-- Grain: one row per list and donor.
with donor_amounts as (
    select
        gifts.list_name,
        gifts.donor_id,
        list_median(arg_max(gifts.amount, gifts.amount + epoch(gifts.gift_date) * 1e4, 3)) as base_amount,
        arg_min(gifts.amount, gifts.amount + epoch(gifts.gift_date) * 1e4) as first_amount
    from giving.gifts
    anti join giving.profiling_refusals
        on gifts.list_name = profiling_refusals.list_name and gifts.donor_id = profiling_refusals.donor_id
    group by gifts.list_name, gifts.donor_id
),

list_defaults as (
    select
        list_name,
        median(first_amount) as base_amount
    from donor_amounts
    group by list_name
),

-- The base amount is at most half of most_ask, so that the two higher asks are distinct.
base_amounts as (
    select
        donors.list_name,
        donors.donor_id,
        rules.least_ask,
        rules.most_ask,
        least(coalesce(donor_amounts.base_amount, list_defaults.base_amount, 0), rules.most_ask / 2) as base_amount
    from staged.apply_resolved_ids('staged.contacts') as donors
    cross join outreach.rules
    left join donor_amounts on donors.list_name = donor_amounts.list_name and donors.donor_id = donor_amounts.donor_id
    left join list_defaults on donors.list_name = list_defaults.list_name
)

select
    list_name,
    donor_id,
    least(if(base_amount <= least_ask, least_ask, giving.round_ask(base_amount)), most_ask) as ask_low,
    least(giving.round_ask(1.5 * ask_low), most_ask) as ask,
    least(giving.round_ask(greatest(2 * ask_low, ask + 1)), most_ask) as ask_high
from base_amounts
