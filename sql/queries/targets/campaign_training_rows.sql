-- The outcomes of a list's completed campaigns, without donors who refused profiling.
-- Grain: one row per campaign and mailed donor.
select
    outcomes.mailed_date,
    outcomes.donor_id,
    outcomes.responded,
    if(outcomes.responded, outcomes.amount, null) as amount
from giving.outcomes
anti join giving.profiling_refusals
    on outcomes.list_name = profiling_refusals.list_name and outcomes.donor_id = profiling_refusals.donor_id
where outcomes.list_name = $list_name and outcomes.is_complete and outcomes.is_mailed
