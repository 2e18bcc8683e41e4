-- The rows of a gift export that can change the ledger. A void row cancels the stored gift that it matches.
select
    * exclude (reject_reason, kind, is_bequest),
    if(kind in ('received', 'refunded', 'refund'), kind, 'void') as kind
from $gift_rows
where kind in ('received', 'refunded', 'refund', 'failed', 'test', 'in kind', 'left out')
