-- The totals of a past appeal's outcomes.
select
    count(*) as letter_count,
    count(*) filter (where responded) as responder_count,
    responder_count - count(amount) as missing_amount_count,
    coalesce(avg(amount), 0) as mean_gift
from $outcomes
