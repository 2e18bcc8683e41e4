-- The current population's model that last scored a list or, if none has, its newest model.
select
    models.model_id,
    scorings.list_name
from models.models
left join scores.scorings on models.model_id = scorings.model_id
where models.population_key = $population_key
order by scorings.scoring_id desc nulls last, models.run_id desc
limit 1
