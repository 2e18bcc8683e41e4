-- The hashes that occur a different number of times in $incoming_gifts and in the list's ledger.
with count_changes as (
    select
        hash_gift(incoming) as gift_hash,
        1 as count_change
    from $incoming_gifts as incoming  -- noqa: AL05
    union all
    select
        hash_gift(ledger) as gift_hash,
        -1 as count_change
    from giving.ledger
    where list_name = $list_name
)

select gift_hash from count_changes
group by gift_hash
having sum(count_change) != 0
