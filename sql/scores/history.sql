-- Every donor's score at every retained scoring. expected_net uses the cost per letter of that scoring.
-- Grain: one row per run, list and donor.
select
    scorings.list_name,
    versions.donor_id,
    versions.score,
    target_models.basis,
    target_models.model_id,
    scorings.run_id,
    runs.finished_at as scored_at,
    versions.expected_gift,
    outreach.expected_net(versions.score, versions.expected_gift, scorings.cost_per_letter) as expected_net
from scores.versions
inner join scores.scorings
    on
        versions.list_name = scorings.list_name and versions.scoring_id <= scorings.scoring_id
        and scorings.scoring_id < coalesce(versions.until_scoring_id, 2147483647)
inner join scores.target_models
    on scorings.scoring_id = target_models.scoring_id and versions.target = target_models.target
left join meta.runs on scorings.run_id = runs.run_id
