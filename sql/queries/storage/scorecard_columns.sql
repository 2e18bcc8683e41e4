-- A scorecard's columns in order, each with its bins. Lower bounds are text that parses back to the same float.
select
    features.column_name as name,
    features.vocabulary,
    list(bins.low::varchar order by bins.bin) filter (where bins.low is not null) as lows,
    list(bins.points order by bins.bin) as points
from models.features
inner join models.bins on features.model_id = bins.model_id and features.column_name = bins.column_name
where features.model_id = $model_id
group by features.position, features.column_name, features.vocabulary
order by features.position
