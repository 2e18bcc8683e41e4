-- The counts of a gift import and of the list's whole ledger, named as the fields of GiftSummary.
with import_counts as (
    select
        coalesce(sum(incoming.row_count), 0) as rows_loaded,
        count(*) filter (where incoming.row_count > 1) as splits,
        count(*) filter (where incoming.gift_date > $today) as future,
        count(*) filter (where rates.rate != 1) as converted
    from $incoming_gifts as incoming
    left join $exchange_rates as rates on incoming.currency = rates.currency
    where incoming.kind in ('received', 'refund')
),

donors as (
    select donor_id from staged.apply_resolved_ids('staged.contacts')
    where list_name = $list_name
),

ledger_counts as (
    select
        count(*) as gifts_held,
        coalesce(round(sum(gifts.amount), 2), 0) as amount_held,
        count(*) - count(donors.donor_id) as unmatched
    from giving.gifts
    left join donors on gifts.donor_id = donors.donor_id
    where gifts.list_name = $list_name
)

select
    *,
    (
        select count(*) from $inserted_gifts as inserted
        where inserted.kind = 'received'
    ) as gifts_added,
    (select count(*) from $updated_gifts) as gifts_changed,
    (select count(refunds.entry) from $refund_matches as refunds) as refunds_applied,
    (select count(*) - count(refunds.entry) from $refund_matches as refunds) as refunds_unmatched
from import_counts
cross join ledger_counts
