-- Each stored score with its validity range, from scoring_id up to but excluding until_scoring_id.
-- Grain: one row per list, donor and change of score.
select
    *,
    null::integer as until_scoring_id
from scores.predictions
union all by name
select * from scores.superseded
