-- The donor, score and recommendation counts of a list that has just been scored, so that every stored prediction is of
-- a listed donor.
-- Grain: one row.
with blocked_donors as (
    select donor_id from outreach.restricted_donors
    where list_name = $list_name and not outreach.may_be_contacted(reasons)
)

select
    (
        select imports.rows_loaded from clean.imports
        where imports.source_id = $source_id
    ) as donors,
    count(*) as scored,
    count(*) filter (
        where outreach.is_recommended(
            predictions.score, $threshold::float, blocked_donors.donor_id is null,
            outreach.expected_net(predictions.score, predictions.expected_gift, rules.cost_per_letter)
        )
    ) as recommended,
    count(predictions.expected_gift) as by_results
from scores.predictions
cross join outreach.rules
left join blocked_donors on predictions.donor_id = blocked_donors.donor_id
where predictions.list_name = $list_name
