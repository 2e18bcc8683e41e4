-- The points of each pair table of a scorecard, in row-major order. Grain: one row per pair of columns.
select
    column_x,
    column_y,
    list(points order by bin_x, bin_y) as points
from models.pairs
where model_id = $model_id
group by column_x, column_y
