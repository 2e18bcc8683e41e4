-- The configured exchange rates, passed as JSON, by normalized currency.
select
    giving.normalize_currency(key) as currency,
    max(value::double) as rate
from json_each($rates)
where currency is not null
group by currency
