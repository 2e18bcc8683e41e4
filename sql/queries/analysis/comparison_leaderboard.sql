-- The models of one comparison, by descending cross-validated F-beta, with the top-five refit last.
-- Grain: one row per model.
with metrics as (
    select
        model_id,
        any_value(leaderboard) filter (where split = 'train') as train,
        any_value(leaderboard) filter (where split = 'cv') as cv,
        any_value(leaderboard) filter (where split = 'test') as test
    from models.leaderboard
    where comparison_id = $comparison_id
    group by model_id
),

f_beta_differences as (
    select
        model_id,
        any_value(differences) filter (where split = 'cv') as cv_gap,
        any_value(differences) filter (where split = 'test') as test_gap
    from models.differences
    where metric = 'f_beta'
    group by model_id
)

select
    candidates.*,
    metrics.* exclude (model_id),
    f_beta_differences.* exclude (model_id)
from models.candidates
inner join metrics on candidates.model_id = metrics.model_id
left join f_beta_differences on candidates.model_id = f_beta_differences.model_id
order by candidates.is_top_five asc, metrics.cv['f_beta'] desc, candidates.model_id asc
