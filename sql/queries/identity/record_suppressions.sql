-- Stores the rows of $staged_suppressions that are not yet recorded. A lifted suppression is recorded again.
insert into outreach.suppressions by name
with active_suppressions as (
    select
        mark,
        list_name,
        donor_id,
        full_name,
        address,
        city,
        postal_code
    from outreach.suppressions
    where suppression_id not in (
        select lifted.suppression_id from outreach.suppression_matches as lifted
        where lifted.lifted_run_id is not null and (lifted.matched_by = 'id' or $is_from_file)
    )
),

incoming_suppressions as (
    select
        unnest(string_split(marks, ' ')) as mark,
        list_name,
        donor_id,
        full_name,
        address,
        city,
        postal_code
    from $staged_suppressions
),

new_suppressions as (
    select * from incoming_suppressions
    where outreach.suppresses(mark) and coalesce(donor_id, address) is not null
    except
    select * from active_suppressions
)

select
    *,
    (select coalesce(max(suppressions.suppression_id), 0) from outreach.suppressions) + row_number() over ()
        as suppression_id,
    $source as source,
    $is_from_file as is_from_file,
    $run_id as run_id
from new_suppressions
