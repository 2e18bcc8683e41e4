-- The totals and held-out AUC of each of $targets that the list's last scoring predicted.
select
    predictions.target,
    count(*) as donor_count,
    avg(predictions.score) as mean_score,
    sum(predictions.predicted_amount) as total_amount,
    any_value(results_models.auc) as auc
from scores.target_predictions as predictions
inner join models.results_models on predictions.model_id = results_models.model_id
where predictions.list_name = $list_name and list_contains($targets, predictions.target)
group by predictions.target
order by predictions.target
