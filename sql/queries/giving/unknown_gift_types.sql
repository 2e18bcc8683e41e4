-- The most frequent gift types that have no known meaning, each with its row count.
select (text[:40], sum(row_count)) as type_count
from $descriptor_meanings
where meaning is null and column_name in ('type', 'record_type')
group by text
order by sum(row_count) desc, text asc
limit $max_count
