-- The date of a list's first gift, and the day after its last complete month of gifts. Training data ends there, so
-- that nightly gifts do not cause a nightly refit.
-- Grain: one row.
select
    min(gift_date) as first_date,
    date_trunc('month', max(gift_date) + 1)::date as end_date
from giving.gifts
where list_name = $list_name and gift_date <= $today
