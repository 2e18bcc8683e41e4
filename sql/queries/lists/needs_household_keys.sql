-- True if an import has an address column but no materialized household keys.
with first_household as (
    select line from staged.kept_homes
    where source_id = $source_id
    limit 1 -- noqa: AM09
)

select count(*) > 0 and not exists (select 1 from first_household) as needs_household_keys
from staged.columns
where source_id = $source_id and column_name = 'address'
