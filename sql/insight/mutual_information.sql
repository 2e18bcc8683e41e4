-- The mutual information of each column and the label, in bits. Every distinct number counts as a value, so the
-- estimate is biased upwards for a high-cardinality column.
-- Grain: one row per column.
select
    column_name,
    greatest(0, label_bits - bits) as bits
from insight.conditional_entropy
