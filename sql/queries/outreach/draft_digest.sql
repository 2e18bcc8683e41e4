-- The donor count at each step of $totals, and a hash of the recommended donors. The column names are part of the
-- stored result key.
-- Grain: one row per step.
select
    step,
    sum(donor_count) as people,
    sum(digest)::varchar as digest
from $totals
group by step
order by step
