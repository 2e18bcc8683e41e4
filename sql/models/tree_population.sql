-- The hashes of the population's files and parsed values, which show whether the stored tree is current.
-- Grain: one row.
select list(concat_ws(' ', kind, sha256, readings_hash) order by source_id) as population_files
from raw.sources
where is_current and list_name is null
