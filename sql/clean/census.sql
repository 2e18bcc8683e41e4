-- The parsed population that census models are trained on. A holdout file is in clean.held_out instead.
-- Grain: one row per person.
select * exclude (source_kind)
from staged.census
where source_kind = 'census' and is_high_income is not null
