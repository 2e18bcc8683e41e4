-- The donor ids and buildings of the $deleted_lines of $source_id, and the ids of its rows in staged.identities.
with lines as (
    select line from $deleted_lines
    union
    select line from staged.identities
    where source_id = $source_id
)

select
    contacts.donor_id,
    null as building
from staged.apply_resolved_ids('staged.contacts') as contacts
semi join lines on contacts.line = lines.line
where contacts.source_id = $source_id
union all
select
    null as donor_id,
    kept_homes.building
from staged.kept_homes
semi join $deleted_lines as deleted_lines on kept_homes.line = deleted_lines.line
where kept_homes.source_id = $source_id
