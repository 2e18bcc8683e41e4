-- Parses each row of a gift export, and gives it a kind, and a reject_reason if it is money that cannot be imported.
-- Grain: one row per line.
with grouped_meanings as (
    select
        descriptors,
        list(meaning) as meanings,
        min(format('Almoner does not know the {} "{}". ', replace(column_name, 'is_', ''), text[:40]))
        filter (where meaning is null and column_name not in ('type', 'record_type')) as unknown_word_message
    from $descriptor_meanings
    group by descriptors
),

classes as (
    select
        descriptors,
        unknown_word_message,
        list_has_any(meanings, ['recurring', 'schedule']) as is_scheduled,
        list_contains(meanings, 'bequest') as is_bequest,
        -- In Salesforce a recurring donation that is won is one of its payments.
        list_filter(
            [
                'test', 'soft credit', 'in kind', 'split total', 'pledge', 'left out',
                if(list_contains(meanings, 'won'), null, 'schedule'), 'failed', 'refund', 'refunded', 'not yet paid'
            ],
            lambda meaning: list_contains(meanings, meaning)
        )[1] as row_class
    from grouped_meanings
),

parsed_values as (
    select
        *,
        nullif(regexp_extract(upper(clean.normalize_unicode(text)), '\p{Sc}|[A-Z]{3}'), '') as currency_sign
    from staged.readings
    where source_id = $source_id and status = 'read'
),

parsed_rows as (
    select
        cells.* exclude (amount, gift_date, currency),
        coalesce(giving.normalize_currency(cells.currency), totals.currency_sign, if($has_currency, '', null))
            as currency,
        cells.amount as amount_text,
        cells.gift_date as date_text,
        classes.* exclude (descriptors),
        date '1970-01-01' + dates.number::integer as day,
        round(totals.number, 2) as total,
        round(coalesce(parts.number, totals.number), 2) as part,
        classes.row_class is null or classes.row_class in ('refund', 'refunded') as is_money
    from $gift_cells as cells
    inner join classes on cells.descriptors = classes.descriptors
    left join parsed_values as dates on cells.gift_date = dates.text and dates.column_name = 'gift_date'
    left join parsed_values as totals on cells.amount = totals.text and totals.column_name = 'amount'
    left join parsed_values as parts on cells.split_amount = parts.text and parts.column_name = 'split_amount'
)

select
    line,
    clean.trim_contact_cell(donor_id) as donor_id,
    giving.normalize_gift_id(gift_id) as gift_id,
    day as gift_date,
    abs(part) as amount,
    if(split_amount is null, null, abs(total)) as total,
    currency,
    clean.trim_contact_cell(fund) as fund,
    clean.trim_contact_cell(appeal_code) as appeal_code,
    is_scheduled or giving.is_recurring_flag_set(recurring) as is_recurring,
    case
        when not is_money then null
        when clean.trim_contact_cell(donor_id) is null then 'it has no donor id'
        when part is null then format('"{}" is not an amount', coalesce(amount_text[:40], ''))
        when day is null or year(day) <= 1900
            then format('"{}" is not a date', coalesce(date_text[:40], ''))
        when row_class is null
            then unknown_word_message || 'Under [gift_words] in almoner.toml, set it to "received" or "left out"'
    end as reject_reason,
    case
        when reject_reason is not null then 'rejected'
        when not is_money then row_class
        when part = 0 then 'zero'
        when part < 0 then 'refund'
        else coalesce(row_class, 'received')
    end as kind,
    is_bequest and kind = 'received' as is_bequest
from parsed_rows
