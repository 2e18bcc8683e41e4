-- The new values of each stored gift that its incoming match changes. An export that lacks a column does not set it to
-- null, and an older export does not undo a refund.
-- Grain: one row per changed entry of the ledger.
select
    incoming.entry,
    incoming.donor_id,
    incoming.gift_date,
    incoming.amount,
    coalesce(incoming.gift_id, existing.gift_id) as gift_id,
    coalesce(incoming.appeal_code, existing.appeal_code) as appeal_code,
    coalesce(nullif(incoming.currency, ''), existing.currency) as currency,
    incoming.is_recurring or existing.is_recurring as is_recurring,
    if(existing.kind = 'refunded', existing.kind, incoming.kind) as kind
from $matched_gifts as incoming
inner join $stored_candidates as existing on incoming.entry = existing.entry
where
    incoming.donor_id != existing.donor_id or incoming.gift_date != existing.gift_date
    or incoming.amount != existing.amount or incoming.is_recurring > existing.is_recurring
    or incoming.kind != existing.kind and existing.kind != 'refunded'
    or incoming.gift_id != coalesce(existing.gift_id, '')
    or incoming.appeal_code != coalesce(existing.appeal_code, '')
    or nullif(incoming.currency, '') != coalesce(existing.currency, '')
