-- Counts the rows of $staged_suppressions that apply, and those that explicitly are not opt-outs.
select
    count(*) filter (where marks is not null and coalesce(donor_id, address) is not null) as applied_count,
    count(*) filter (where marks is null) as consenting_count
from $staged_suppressions
