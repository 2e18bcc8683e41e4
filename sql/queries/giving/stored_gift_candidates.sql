-- The entries of the list's ledger that an incoming gift may update.
select
    ledger.*,
    ledger.rowid as entry,
    ledger.kind = 'refund' as is_refund
from giving.ledger
semi join $changed_hashes as changed on hash_gift(ledger) = changed.gift_hash
where ledger.list_name = $list_name
