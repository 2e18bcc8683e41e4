-- The lists that have gifts or a past appeal, and whether each has been imported itself.
with taught as (
    select list_name from results.appeals
    union
    select list_name from giving.ledger
)

select
    taught.list_name,
    sources.source_id is not null as is_listed
from taught
left join raw.sources on taught.list_name = sources.list_name and sources.kind = 'list' and sources.is_current
order by taught.list_name
