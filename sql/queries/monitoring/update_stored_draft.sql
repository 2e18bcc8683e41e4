-- Creates $changes, the difference between monitoring.drafted and the recommended donors of $eligibility, and applies
-- it to monitoring.drafted.
create or replace temp table $changes as
with current_draft as (
    select donor_id from $eligibility
    where is_recommended
),

previous_draft as (
    select donor_id from monitoring.drafted
    where list_name = $list_name
)

select
    coalesce(current_draft.donor_id, previous_draft.donor_id) as donor_id,
    previous_draft.donor_id is null as is_added
from current_draft
full join previous_draft on current_draft.donor_id = previous_draft.donor_id
where current_draft.donor_id is null or previous_draft.donor_id is null;

delete from monitoring.drafted
using $changes as changes
where drafted.list_name = $list_name and drafted.donor_id = changes.donor_id and not changes.is_added;

insert into monitoring.drafted
select
    $list_name as list_name,
    donor_id
from $changes
where is_added
