-- Store the rows of $predictions that do not rank their donor: all of them unless $ranks_donors, and otherwise those
-- of the donors who are in $ranked already.
insert into scores.secondary_predictions by name
select
    $list_name as list_name,
    $target as target,
    $scoring_id as scoring_id,
    predictions.*
from $predictions as predictions
where not $ranks_donors or predictions.donor_id in (select ranked.donor_id from $ranked as ranked)
