-- The columns of an import with more than max_count distinct texts. Numbers and timestamps may all differ, so they are
-- not counted.
select
    columns.header,
    columns.column_name,
    count(*) as distinct_count
from raw.value_counts as cells
inner join staged.columns on cells.source_id = columns.source_id and cells.header = columns.header
where
    cells.source_id = $source_id
    and (columns.kind = 'category' or columns.kind = 'number' and regexp_matches(cells.text, '\pL{4}'))
group by all
having count(*) > $max_count
order by all
