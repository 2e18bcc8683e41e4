-- The donors who refuse profiling. Their gifts count in totals, but give them no features and no ask of their own.
-- Grain: one row per list and donor.
select
    list_name,
    donor_id
from outreach.suppressed
where not outreach.may_be_profiled(marks)
