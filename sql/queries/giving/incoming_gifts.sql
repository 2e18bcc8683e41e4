-- The gifts of an export, with split gifts combined. row_count is the number of rows that make up each.
-- Grain: one row per gift, refund or void gift.
select
    gift_rows.* exclude (total, fund),
    1 as row_count
from $ledger_rows as gift_rows
anti join $repeated_ids as repeated on gift_rows.gift_id = repeated.gift_id
union all by name
select * from $combined_gifts
