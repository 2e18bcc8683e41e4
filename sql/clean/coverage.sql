-- For each column of the population, the fraction of a list's donors who have a usable value.
-- Grain: one row per list and column.
select
    sources.list_name,
    recorded.column_name,
    recorded.people as recorded,
    recorded.people / recorded.out_of as share
from staged.recorded
inner join raw.sources on recorded.source_id = sources.source_id
