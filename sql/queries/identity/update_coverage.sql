-- Recount the rows of staged.recorded, which clean.coverage reads, after donors are deleted from the import $source_id.
-- If no donor remains, out_of is 1, because readers divide by it.
with facts as (
    select unnest(facts, recursive := true) -- noqa: AL03
    from staged.apply_resolved_ids('staged.donors')
    where source_id = $source_id
),

counts as (
    select
        column_name,
        count(*) filter (where number is not null or category is not null) as non_null_count,
        count(*) as donor_count
    from facts
    group by column_name
)

update staged.recorded
set people = coalesce(counts.non_null_count, 0), out_of = coalesce(counts.donor_count, 1)
from staged.recorded as previous
left join counts on previous.column_name = counts.column_name
where
    recorded.source_id = $source_id and previous.source_id = $source_id
    and recorded.column_name = previous.column_name
