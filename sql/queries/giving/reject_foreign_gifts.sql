-- Rejects the money in gift_rows whose currency has no rate and is not the list's base currency. Unless a currency has
-- the rate 1, the base currency is the most frequent one without a rate in the ledger, or else in this file. A symbol
-- such as $ can stand for several codes, so symbols and codes each have their own base currency.
with currencies as (
    select
        currency,
        true as is_stored
    from giving.ledger
    where list_name = $list_name
    union all
    select
        currency,
        false as is_stored
    from $gift_rows
    where kind in ('received', 'refund', 'refunded')
),

foreign_currencies as (
    select currency
    from currencies
    where currency is not null and currency not in (select rates.currency from $exchange_rates as rates)
    group by currency
    qualify
        row_number() over (
            partition by length(currency) = 1 order by sum(is_stored::int) desc, count(*) desc, currency asc
        ) > 1
        or (length(currency) = 1) in (
            select length(rates.currency) = 1 from $exchange_rates as rates
            where rates.rate = 1
        )
)

update $gift_rows set
    kind = 'rejected',
    reject_reason = format(
        'it is in another currency. Under [exchange_rates] in almoner.toml, set "{}" to its worth in yours',
        currency[:40]
    )
where
    kind in ('received', 'refund', 'refunded') and currency != ''
    and currency in (select foreign_currencies.currency from foreign_currencies)
