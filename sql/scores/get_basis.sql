-- The basis of a score in a relation that stores no target, such as a campaign's members. Among the models that rank
-- donors, only the response model predicts an amount.
create or replace macro scores.get_basis(expected_gift) as
case when expected_gift is null then 'census' else 'results' end;
