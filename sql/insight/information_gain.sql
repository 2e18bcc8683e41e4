-- Each column's information gain about the label, in bits: for a median split, the best binary split, and a multiway
-- split.
-- Grain: one row per column and kind of split.
select
    column_name,
    'median' as split_kind,
    gain
from insight.binary_splits
where is_median
union all
select
    column_name,
    'best_binary' as split_kind,
    max(gain) as gain
from insight.binary_splits
group by column_name
union all
select
    column_name,
    'multiway' as split_kind,
    bits as gain
from insight.mutual_information
