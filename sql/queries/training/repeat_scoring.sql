-- Copy the scoring $scoring_id as $new_id, with its models and its counts by scorecard bin.
insert into monitoring.distributions by name
select * replace ($new_id as scoring_id) from monitoring.distributions
where scoring_id = $scoring_id and basis is not null and column_name != 'score';

insert into scores.scorings by name
select * replace ($new_id as scoring_id, $run_id as run_id) from scores.scorings
where scoring_id = $scoring_id;

insert into scores.scoring_models by name
select * replace ($new_id as scoring_id) from scores.scoring_models
where scoring_id = $scoring_id
