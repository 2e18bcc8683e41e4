-- The bucket of a value: `category` or, if `edges` is not null, the band of `number`. Null for a missing value.
create or replace macro monitoring.assign_bucket(number, category, edges) as
case
    when edges is null then category
    when number is not null then coalesce('up to ' || list_filter(edges, lambda edge: edge >= number)[1], 'highest')
end;
