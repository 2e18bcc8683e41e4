-- One list's current scores for write-back: scores.latest and scores.unscored in a single scan, with priority in place
-- of rank. Unscored donors are included so that the CRM clears their old scores.
-- Grain: one row per donor.
with donors as (
    select
        contacts.list_name,
        contacts.donor_id,
        concat(contacts.marks, suppressed.marks) as suppression_reasons,
        outreach.may_be_profiled(suppression_reasons) as may_be_profiled,
        may_be_profiled and predictions.score is not null as is_scored,
        predictions.score,
        outreach.expected_net(predictions.score, predictions.expected_gift, rules.cost_per_letter) as expected_net,
        scorings.cut,
        target_models.basis,
        target_models.model_id
    from staged.apply_resolved_ids('staged.contacts') as contacts
    inner join scores.current_scorings as scorings on contacts.list_name = scorings.list_name
    cross join outreach.rules
    left join
        outreach.suppressed
        on contacts.list_name = suppressed.list_name and contacts.donor_id = suppressed.donor_id
    left join
        scores.predictions
        on contacts.list_name = predictions.list_name and contacts.donor_id = predictions.donor_id
    left join
        scores.target_models
        on scorings.scoring_id = target_models.scoring_id and predictions.target = target_models.target
    where contacts.list_name = $list_name
)

select
    list_name,
    donor_id,
    if(is_scored, round(score::double, 6), null) as score,
    null::bigint as rank,
    outreach.is_recommended(score, cut, is_scored and outreach.may_be_contacted(suppression_reasons), expected_net)
        as is_recommended,
    if(is_scored, basis, null) as basis,
    if(is_scored, model_id, null) as model_id,
    if(is_scored, null, scores.get_unscored_reason(may_be_profiled)) as unscored_reason,
    if(is_scored, round(expected_net, 4), null) as expected_net,
    if(is_scored, outreach.priority(score, expected_net, cut), null) as priority
from donors
