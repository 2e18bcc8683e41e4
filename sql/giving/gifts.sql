-- Money received, less refunds, in your own currency. Excludes pledges, soft credits, gifts in kind, and failed and
-- test payments. entry distinguishes identical gifts, within one copy of the database.
-- Grain: one row per gift.
select
    list_name,
    donor_id,
    gift_date,
    (amount - taken_back) * rate as amount,
    appeal_code,
    gift_id,
    is_recurring,
    rowid as entry
from giving.ledger
where kind = 'received' and amount > taken_back
