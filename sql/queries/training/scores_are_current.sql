-- Whether a list's stored scores are from $model_id and the parse of $source_id in $read_run_id, with no refusal of
-- profiling lifted since.
-- Grain: one row, or none if the list has never been scored.
select
    scorings.model_id = $model_id and scorings.results_model_id is null and scorings.source_id = $source_id
    and scorings.run_id >= $read_run_id
    and not exists (
        select 1 from outreach.suppression_matches as matches
        where not outreach.may_be_profiled(matches.mark) and matches.lifted_run_id >= scorings.run_id
    ) as is_current
from scores.scorings
where scorings.list_name = $list_name
order by scorings.scoring_id desc
limit 1
