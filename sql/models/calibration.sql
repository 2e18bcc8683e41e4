-- The calibration curve: the mean score of held-out rows, and their actual rate of high earners.
-- Grain: one row per model and tenth of the range of scores.
select
    model_id,
    least(floor(lowest_score * 10), 9) / 10 as lowest_score,
    sum(people)::bigint as people,
    sum(score_sum) / sum(people) as mean_score,
    sum(high_earners) / sum(people) as high_earner_rate
from models.score_bands
group by all
