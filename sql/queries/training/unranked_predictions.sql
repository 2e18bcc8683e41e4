-- The rows of $predictions whose donor is not in $ranked, with the columns of scores.predictions.
select
    $list_name as list_name,
    $target as target,
    $scoring_id as scoring_id,
    predictions.donor_id,
    predictions.score,
    predictions.predicted_amount as expected_gift
from $predictions as predictions
anti join $ranked as ranked on predictions.donor_id = ranked.donor_id
