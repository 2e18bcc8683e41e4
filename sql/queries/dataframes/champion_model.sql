-- The id of the list's current model, if $challenger_id lost a challenge to it.
select scorings.model_id
from scores.current_scorings as scorings
inner join models.challenges on scorings.model_id = challenges.champion_id
where scorings.list_name = $list_name and challenges.challenger_id = $challenger_id and not challenges.is_replaced
