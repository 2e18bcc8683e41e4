-- Matches each refund of a list to a gift: the one with the same id; or else one of the donor's with the same amount
-- that is marked as refunded; or else the latest earlier gift of that amount. entry is null if none matches.
-- Grain: one row per refund, except those whose gift is marked as refunded.
with entries as (
    select
        *,
        rowid as entry
    from giving.ledger
    where list_name = $list_name and donor_id in (
        select refunds.donor_id from giving.ledger as refunds
        where refunds.kind = 'refund' and refunds.list_name = $list_name
    )
),

by_id as (
    select
        refunds.entry as refund_entry,
        refunds.amount,
        arg_max(gifts.entry, gifts.gift_date) as entry
    from entries as refunds
    inner join entries as gifts on refunds.gift_id = gifts.gift_id and refunds.donor_id = gifts.donor_id
    where refunds.kind = 'refund' and gifts.kind != 'refund'
    group by refunds.entry, refunds.amount
),

unmatched as (
    select *
    from entries
    anti join by_id on entries.entry = by_id.entry
    anti join by_id as matched_refunds on entries.entry = matched_refunds.refund_entry
    qualify
        kind = 'received' or kind = 'refund'
        and row_number() over (partition by donor_id, amount, kind order by gift_date, entry)
        > count(*) filter (where kind = 'refunded') over (partition by donor_id, amount)
),

-- Gifts and refunds are matched like parentheses: a refund matches the preceding gift at the same depth.
with_depth as (
    select
        *,
        sum(if(kind = 'refund', -1, 1)) over (partition by donor_id, amount order by gift_date, kind, entry)
        + (kind = 'refund')::int as depth
    from unmatched
),

by_amount as (
    select
        entry as refund_entry,
        amount,
        lag(entry) over (partition by donor_id, amount, depth order by gift_date, kind, entry) as gift_entry
    from with_depth
    qualify kind = 'refund'
)

select * from by_id
union all
select * from by_amount
