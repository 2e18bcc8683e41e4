-- Where ids do not decide, matches the nth incoming gift of a donor, date and amount to the nth stored one. So two
-- identical gifts both count, and importing a file twice adds nothing. Run once for each value of with_ids.
-- noqa: disable=ST07
insert into $matches
with incoming as (
    select * from $unmatched_incoming
    where (gift_id is not null) = $with_ids
),

existing as (
    select candidates.*
    from $unmatched_stored as candidates
    semi join incoming using (donor_id, gift_date, amount)
    where candidates.gift_id is null or not ($with_ids and $ids_are_comparable)
),

numbered_incoming as (
    select
        incoming.*,
        row_number() over (partition by donor_id, gift_date, amount, is_refund order by kind, line) as occurrence
    from incoming
    semi join existing using (donor_id, gift_date, amount)
),

numbered_existing as (
    select
        *,
        row_number() over (partition by donor_id, gift_date, amount, is_refund order by kind, entry) as occurrence
    from existing
)

select
    numbered_incoming.line,
    numbered_existing.entry
from numbered_incoming
inner join numbered_existing using (donor_id, gift_date, amount, is_refund, occurrence)
