-- The score and recommendation of each row of a partition, in input order.
-- Grain: one row per input row.
select
    score,
    outreach.is_recommended(score, $threshold::float, is_mailable) is true as is_recommended,
    if(score is null, scores.get_unscored_reason(not is_refused), null) as unscored_reason
from $scores
