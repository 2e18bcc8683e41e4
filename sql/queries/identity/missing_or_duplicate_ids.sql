-- The rows of $raw_ids whose donor_id is null or is also on another line.
with ambiguous_ids as (
    select donor_id from $raw_ids
    group by donor_id
    having count(*) > 1 or donor_id is null
)

select raw_ids.* from $raw_ids as raw_ids
semi join ambiguous_ids on raw_ids.donor_id is not distinct from ambiguous_ids.donor_id
