-- The population's files.
select
    source,
    kind = 'held_out' as is_held_out,
    rows_loaded as people
from clean.imports
where list_name is null
order by source_id
