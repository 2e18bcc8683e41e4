-- The columns in descending order of the information gain of their best binary split. The multiway gain is biased
-- towards high-cardinality columns.
select
    gains.column_name,
    columns.is_protected,
    max(gains.gain) filter (where gains.split_kind = 'median') as median,
    max(gains.gain) filter (where gains.split_kind = 'best_binary') as best_binary,
    max(gains.gain) filter (where gains.split_kind = 'multiway') as multiway
from insight.information_gain as gains
inner join staged.population_columns as columns on gains.column_name = columns.name
group by gains.column_name, columns.is_protected, columns.position
order by round(best_binary, 12) desc, columns.position asc
