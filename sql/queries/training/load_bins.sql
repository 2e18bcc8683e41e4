-- The points of each bin of a scorecard, and the lower edge of each bin after the first. A category's code is its bin.
-- Grain: one row per column of the model.
select
    column_name,
    list(points order by bin) as points,
    list(coalesce(low, bin) order by bin)[2:-2] as edges
from models.bins
where model_id = $model_id
group by column_name
