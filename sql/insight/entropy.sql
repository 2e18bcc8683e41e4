-- The Shannon entropy of each column, in bits. Missing counts as a value.
-- Grain: one row per column.
select
    column_name,
    insight.entropy_bits(people) as bits
from insight.value_counts
group by column_name
