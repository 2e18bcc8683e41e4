-- Replace a list's $stored_predictions with $new_predictions. The rows that change are copied to scores.superseded.
create or replace temp table prediction_changes as
with stored as (
    select * from $stored_predictions
    where list_name = $list_name
)

select
    coalesce(incoming.donor_id, stored.donor_id) as donor_id,
    incoming.score,
    incoming.expected_gift,
    incoming.target,
    stored.score as old_score,
    stored.expected_gift as old_expected_gift,
    stored.target as old_target,
    stored.scoring_id as old_scoring_id
from $new_predictions as incoming
full join stored on incoming.donor_id = stored.donor_id
where
    incoming.score is distinct from stored.score
    or incoming.expected_gift is distinct from stored.expected_gift
    or incoming.target != stored.target;

insert into scores.superseded by name
select
    $list_name as list_name,
    donor_id,
    old_score as score,
    old_expected_gift as expected_gift,
    old_target as target,
    old_scoring_id as scoring_id,
    $scoring_id as until_scoring_id
from prediction_changes
where old_score is not null;

delete from scores.predictions
using prediction_changes
where predictions.list_name = $list_name and predictions.donor_id = prediction_changes.donor_id;

insert into scores.predictions by name
select
    $list_name as list_name,
    donor_id,
    score,
    expected_gift,
    target,
    $scoring_id as scoring_id
from prediction_changes
where score is not null
