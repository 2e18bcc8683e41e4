-- The imports whose files a model was trained on.
select sources.source_id
from raw.sources
inner join models.models on contains(models.input_hashes::varchar, sources.sha256)
where models.model_id = $model_id and sources.kind = 'census'
