-- The label's entropy in bits, conditional on each column (bits) and unconditional (label_bits).
-- Grain: one row per column.
select
    column_name,
    sum(people * insight.binary_entropy(high_earners, people)) / sum(people) as bits,
    insight.binary_entropy(sum(high_earners), sum(people)) as label_bits
from insight.value_counts
where column_name != 'is_high_income'
group by column_name
