-- Sets taken_back, the refunded amount of each gift of a list, from refund_matches.
update giving.ledger set taken_back = 0
where list_name = $list_name and taken_back != 0;

with refund_totals as (
    select
        entry,
        round(sum(amount), 2) as amount
    from $refund_matches
    group by entry
)

update giving.ledger set taken_back = refund_totals.amount
from refund_totals
where ledger.rowid = refund_totals.entry
