-- Each donor's features in long format. Both number and category are null where no value is recorded.
-- Grain: one row per list, donor and column.
with unnested as (
    select
        list_name,
        donor_id,
        unnest(facts) as fact
    from staged.apply_resolved_ids('staged.donors')
)

select
    list_name,
    donor_id,
    fact['column_name'] as column_name,
    fact['number'] as number,
    fact['category'] as category
from unnested
