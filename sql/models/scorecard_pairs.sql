-- What a scorecard adds to the log-odds for two values together, beyond their own points in models.scorecard.
-- Grain: one row per model and pair of bins.
select
    pairs.model_id,
    pairs.column_x,
    x.value as value_x,
    pairs.column_y,
    y.value as value_y,
    pairs.points,
    pairs.bin_x,
    pairs.bin_y
from models.pairs
inner join
    models.scorecard as x
    on pairs.model_id = x.model_id and pairs.column_x = x.column_name and pairs.bin_x = x.bin
inner join
    models.scorecard as y
    on pairs.model_id = y.model_id and pairs.column_y = y.column_name and pairs.bin_y = y.bin
