-- The rows of $digests that belong to one donor, under any name they have had, or to a duplicate of that donor.
with donor_digests as (
    select digest from $digests
    where donor_id = $donor_id and coalesce(list_name, $list_name) = $list_name
),

duplicates as (
    select digests.*
    from $digests as digests
    semi join donor_digests on digests.digest = donor_digests.digest
)

select * from duplicates
union
select digests.*
from $digests as digests
semi join duplicates on digests.list_name = duplicates.list_name and digests.donor_id = duplicates.donor_id
