-- Defines the hash by which an incoming gift is compared with the ledger. It is never stored.
create or replace temp macro hash_gift(gift) as
hash(
    gift.gift_id, gift.donor_id, gift.gift_date, gift.amount, gift.kind, gift.is_recurring, gift.appeal_code,
    gift.currency
)
