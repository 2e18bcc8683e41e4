-- Rounds amount up to a round number for a reply card.
create or replace macro giving.round_ask(amount) as
case
    when amount <= 50 then 5 * ceil(amount / 5)
    when amount <= 100 then 10 * ceil(amount / 10)
    when amount <= 250 then 25 * ceil(amount / 25)
    when amount <= 1000 then 50 * ceil(amount / 50)
    when amount <= 5000 then 250 * ceil(amount / 250)
    else 1000 * ceil(amount / 1000)
end;
