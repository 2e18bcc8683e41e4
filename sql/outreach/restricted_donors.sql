-- outreach.suppressed plus the donors whose list carries a temporary suppression reason, for queries that do not
-- otherwise read the list. since_run_id is null if no reason is permanent.
-- Grain: one row per list and donor.
with temporary_reasons as (
    select
        list_name,
        donor_id,
        marks
    from staged.apply_resolved_ids('staged.contacts')
    where $has_temporary_reason(marks)
)

select
    coalesce(suppressed.list_name, temporary_reasons.list_name) as list_name,
    coalesce(suppressed.donor_id, temporary_reasons.donor_id) as donor_id,
    concat_ws(' ', suppressed.marks, temporary_reasons.marks) as reasons,
    suppressed.since_run_id
from outreach.suppressed
full join temporary_reasons
    on suppressed.list_name = temporary_reasons.list_name and suppressed.donor_id = temporary_reasons.donor_id
