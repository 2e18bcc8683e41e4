-- The rejected rows of the suppression file $source_id, and the rows of $staged_suppressions that identify no one.
select
    line,
    reason
from raw.rejects
where source_id = $source_id
union all
select
    line,
    'it has neither an id nor an address' as reason
from $staged_suppressions
where marks is not null and coalesce(donor_id, address) is null
order by line
