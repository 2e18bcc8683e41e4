-- The sort key of every ranking, highest first, with ties going to the lower donor_id. The four groups have disjoint
-- ranges: recommended by expected_net (above 1), recommended by score (0 to 1), the rest by expected_net (-1 to 0),
-- and the rest by score (-2 to -1).
create or replace macro outreach.priority(score, expected_net, threshold := 0) as
case
    when outreach.is_recommended(score, threshold, true, expected_net) then coalesce(1 + expected_net, score::double)
    else coalesce(expected_net / (1 + abs(expected_net)), score::double - 2)
end;
