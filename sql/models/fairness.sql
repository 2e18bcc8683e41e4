-- A model's metrics for each protected group of its held-out rows, whether or not the column is a feature.
-- Grain: one row per model, protected column and value.
select
    model_id,
    column_name,
    value,
    people,
    chosen,
    high_earners / people as base_rate,
    chosen / people as selection_rate,
    hits / nullif(chosen, 0) as precision,
    hits / nullif(high_earners, 0) as recall
from models.group_counts
