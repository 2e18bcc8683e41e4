-- Combines the rows that share a gift id and a date into one gift. They are its parts if their amounts differ. Equal
-- amounts under different funds are parts too if the file has parts elsewhere, or if amounts_are_parts; otherwise each
-- repeats the total.
-- Grain: one row per gift, refund or void gift whose id is in repeated_ids.
with repeated_rows as (
    select gift_rows.*
    from $ledger_rows as gift_rows
    semi join $repeated_ids as repeated on gift_rows.gift_id = repeated.gift_id
    -- A payment that failed and then succeeded is a gift.
    qualify kind != 'void' or bool_and(kind = 'void') over (partition by gift_rows.gift_id)
),

parts as (
    select
        gift_id,
        gift_date,
        donor_id,
        kind = 'refund' as is_refund,
        amount,
        fund,
        max(total) as total,
        count(*) as part_row_count,
        min(line) as line,
        max(kind) as last_kind,
        min(appeal_code) as appeal_code,
        max(currency) as currency,
        bool_or(is_recurring) as is_recurring
    from repeated_rows
    group by gift_id, gift_date, donor_id, is_refund, amount, fund
),

gifts as (
    select
        gift_id,
        gift_date,
        donor_id,
        is_refund,
        max(last_kind) as kind,
        $amounts_are_parts or bool_or(min(amount) < max(amount)) over () as has_parts,
        round(case
            when max(total) is not null then least(sum(amount * part_row_count), max(total))
            when has_parts then sum(amount)
            else max(amount)
        end, 2) as gift_amount,
        case when max(total) is not null then sum(part_row_count) when has_parts then count(*) else 1 end as row_count,
        min(line) as first_line,
        arg_min(appeal_code, line) as appeal_code,
        max(currency) as currency,
        bool_or(is_recurring) as is_recurring
    from parts
    group by gift_id, gift_date, donor_id, is_refund
)

-- The same gift under a second donor is a soft credit that the export does not mark.
select
    first_line as line,
    gift_amount as amount,
    * exclude (first_line, gift_amount, has_parts, is_refund)
from gifts
qualify first_line = min(first_line) over (partition by gift_id, gift_date, is_refund, gift_amount)
