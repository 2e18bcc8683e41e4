-- Each listed donor's last prediction for every target that has a model in use. score is the probability of the
-- outcome, and predicted_amount is that probability times its amount, or null for a target that has no amount.
-- is_ranking marks the prediction that scores.latest shows.
-- Grain: one row per list, target and donor.
with every_prediction as (
    select
        * rename (expected_gift as predicted_amount),
        true as is_ranking
    from scores.predictions
    union all by name
    select
        *,
        false as is_ranking
    from scores.secondary_predictions
)

select
    every_prediction.list_name,
    every_prediction.donor_id,
    every_prediction.target,
    every_prediction.score,
    every_prediction.predicted_amount,
    every_prediction.is_ranking,
    scoring_models.model_id,
    scorings.run_id
from every_prediction
inner join scores.current_scorings as scorings on every_prediction.list_name = scorings.list_name
inner join scores.scoring_models
    on scorings.scoring_id = scoring_models.scoring_id and every_prediction.target = scoring_models.target
inner join clean.contacts
    on every_prediction.list_name = contacts.list_name and every_prediction.donor_id = contacts.donor_id
where not contacts.is_profiling_refused
