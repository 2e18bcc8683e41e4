-- Writes inserted_gifts and updated_gifts to the list's ledger.
delete from giving.ledger
where rowid in (select updated.entry from $updated_gifts as updated);

-- Sorted by donor, which makes the table smaller and aggregation by donor faster.
insert into giving.ledger by name
with new_entries as (
    select * exclude (line, is_refund) from $inserted_gifts
    union all by name
    select * exclude (entry) from $updated_gifts
)

select
    $list_name as list_name,
    *
from new_entries
where kind != 'void' and donor_id is not null and gift_date is not null and amount is not null
order by donor_id, gift_date
