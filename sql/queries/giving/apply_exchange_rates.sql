-- Sets each gift of a list to the current rate of its currency. A gift whose currency has no rate is unchanged.
update giving.ledger set rate = rates.rate
from $exchange_rates as rates
where ledger.list_name = $list_name and ledger.currency = rates.currency and ledger.rate != rates.rate
