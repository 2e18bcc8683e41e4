-- The test metrics of the model that last scored a list or, if none has, of the newest model.
select leaderboard.*
from models.leaderboard
inner join models.models on leaderboard.model_id = models.model_id
left join scores.scorings on leaderboard.model_id = scorings.model_id
where leaderboard.split = 'test'
order by scorings.scoring_id desc nulls last, models.run_id desc
limit 1
