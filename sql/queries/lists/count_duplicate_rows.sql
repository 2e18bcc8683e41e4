-- Counts the rows of a new census import that equal a row of the population. With few columns, different people have
-- equal rows, so expected_duplicate_count is the count at the population's own rate of duplicates.
with distinct_rows as (
    select
        count(*) filter (where source_id = $source_id) as new_count,
        count(*) filter (where source_id != $source_id) as existing_count,
        columns(lambda name: name in $names)
    from staged.census
    group by all
)

select
    sum(new_count) as row_count,
    coalesce(sum(new_count) filter (where existing_count > 0), 0) as duplicate_count,
    row_count * coalesce(sum(existing_count) filter (where existing_count > 1), 0) / sum(existing_count)
        as expected_duplicate_count
from distinct_rows
