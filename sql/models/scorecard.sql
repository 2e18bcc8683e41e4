-- Each scorecard's bins, with readable labels. A donor's log-odds are models.base_points, plus the points of each of
-- their values, plus those in models.scorecard_pairs. odds_ratio is exp(points). Order by bin to read a column.
-- Grain: one row per model, column and bin.
select
    model_id,
    column_name,
    bin,
    case
        when low is null then coalesce(category, 'not recorded')
        when isinf(low) and isinf(high) then 'any number'
        when isinf(low) then 'under ' || high
        when isinf(high) then low || ' or more'
        else low || ' to under ' || high
    end as value,
    points,
    exp(points) as odds_ratio
from models.bins
