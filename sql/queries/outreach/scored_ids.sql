-- The scored donors of a list whose scores are current, with the basis of the prediction that ranks each.
with target_bases as (
    select
        target,
        basis
    from models.models
    union
    select
        target,
        basis
    from models.results_models
)

select
    predictions.donor_id,
    target_bases.basis
from scores.predictions
inner join target_bases on predictions.target = target_bases.target
where predictions.list_name = $list_name
