-- The mean gift in the $days days from $as_of, a proxy for the response to one letter mailed on that date. Recurring
-- payments are excluded, because they do not depend on a letter.
-- Grain: one row per donor who gave.
select
    donor_id,
    avg(amount) as amount
from giving.gifts
where list_name = $list_name and not is_recurring and gift_date >= $as_of and gift_date < $as_of::date + $days::integer
group by donor_id
