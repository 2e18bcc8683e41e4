-- Matches incoming gifts to stored gifts that have the same gift id.
-- noqa: disable=ST07

-- Gifts that differ only in status or appeal code.
insert into $matches
select
    incoming.line,
    existing.entry
from $unmatched_incoming as incoming
inner join $unmatched_stored as existing using (gift_id, donor_id, gift_date, amount, is_refund);

-- Corrected gifts. The donor or the date must be equal, because two systems can issue the same id.
insert into $matches
select
    incoming.line,
    existing.entry
from $unmatched_incoming as incoming
inner join $unmatched_stored as existing using (gift_id, is_refund)
where incoming.gift_date = existing.gift_date or incoming.donor_id = existing.donor_id and not is_refund
qualify count(*) over (partition by gift_id, is_refund) = 1
