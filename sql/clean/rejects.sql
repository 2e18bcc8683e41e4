-- Rows of the current imports that were not loaded, and why.
-- Grain: one row per import and line.
with rejected as (
    select * from raw.rejects
    union all by name
    select
        source_id,
        line,
        format('the same person as line {}, which was kept, with any opt-out from either', kept_line) as reason
    from staged.identities
    where outcome = 'repeat'
)

select
    sources.source,
    rejected.line,
    rejected.reason,
    sources.list_name,
    rejected.cells,
    sources.source_id
from rejected
inner join raw.sources on rejected.source_id = sources.source_id
