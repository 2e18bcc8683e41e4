-- Checksums of a list's gifts before $as_of. They are part of the model id, with their column names.
-- Grain: one row.
select
    count(*) as gifts,
    sum((gifts.amount * 100)::hugeint) as cents,
    sum($as_of::date - gifts.gift_date) as days,
    sum(gifts.is_recurring::integer) as recurring
from giving.gifts
anti join giving.profiling_refusals
    on gifts.list_name = profiling_refusals.list_name and gifts.donor_id = profiling_refusals.donor_id
where gifts.list_name = $list_name and gifts.gift_date < $as_of
