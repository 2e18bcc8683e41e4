-- Donors who are on a list, with their latest score and its outreach.priority. A suppression applies as soon as it is
-- imported.
-- Grain: one row per list and scored donor.
with donors as (
    select
        contacts.list_name,
        contacts.donor_id,
        contacts.full_name,
        contacts.city,
        contacts.is_mailable,
        predictions.score,
        predictions.expected_gift,
        outreach.expected_net(predictions.score, predictions.expected_gift, rules.cost_per_letter) as expected_net,
        target_models.basis,
        target_models.model_id,
        scorings.run_id,
        scorings.cut
    from scores.current_scorings as scorings
    cross join outreach.rules
    inner join scores.target_models on scorings.scoring_id = target_models.scoring_id
    inner join scores.predictions
        on scorings.list_name = predictions.list_name and target_models.target = predictions.target
    inner join clean.contacts on scorings.list_name = contacts.list_name and predictions.donor_id = contacts.donor_id
    where not contacts.is_profiling_refused
)

select
    * exclude (cut),
    outreach.is_recommended(score, cut, is_mailable, expected_net) is true as is_recommended,
    outreach.priority(score, expected_net, cut) as priority
from donors
