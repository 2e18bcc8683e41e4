-- The expected net revenue of one letter. predicted_amount is the expected revenue per letter, which is already
-- weighted by the probability of a gift. Null for a donor with no score or no predicted_amount.
create or replace macro outreach.expected_net(score, predicted_amount, cost_per_letter) as
case when score is not null then giving.net_revenue(predicted_amount, 1, cost_per_letter) end;
