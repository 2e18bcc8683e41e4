-- The precision-recall and ROC curves on held-out rows, selecting every row with a score of at least lowest_score.
-- Grain: one row per model and threshold.
select
    model_id,
    lowest_score,
    sum(high_earners) over cumulative / sum(people) over cumulative as precision,
    sum(high_earners) over cumulative / sum(high_earners) over all_bands as recall,
    sum(people - high_earners) over cumulative / sum(people - high_earners) over all_bands as false_positive_rate
from models.score_bands
window
    all_bands as (partition by model_id),
    cumulative as (partition by model_id order by lowest_score desc)
