-- Each donor's last score: the probability of a gift where basis is results, and of a high income where it is census.
-- rank orders positive expected_net first, then census scores at or above the cut, then the rest of each, with ties
-- going to the lower donor_id. A donor who opted out or died is never recommended.
-- Grain: one row per list and scored donor.
select
    list_name,
    donor_id,
    score,
    row_number() over (partition by list_name order by priority desc, donor_id asc) as rank,
    is_recommended,
    basis,
    expected_net,
    model_id,
    run_id,
    expected_gift
from scores.scored_donors
