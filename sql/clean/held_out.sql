-- The parsed holdout set, on which census models are tested. Empty if no holdout file was imported: training then holds
-- out 20% of clean.census.
-- Grain: one row per person.
select * exclude (source_kind)
from staged.census
where source_kind = 'held_out' and is_high_income is not null
