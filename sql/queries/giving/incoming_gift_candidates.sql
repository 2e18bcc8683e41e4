-- The incoming gifts that may be new or changed.
select
    incoming.* exclude (row_count),
    incoming.kind = 'refund' as is_refund
from $incoming_gifts as incoming
semi join $changed_hashes as changed on hash_gift(incoming) = changed.gift_hash
