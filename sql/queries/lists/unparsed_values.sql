-- For each header of an import and each status, the cells that could not be parsed, the most frequent first.
select
    header,
    column_name,
    status,
    sum(people)::bigint as people,
    list(text order by people desc, text asc)[:5] as examples
from clean.unread_values
where source_id = $source_id
group by all
order by people desc, header asc, status asc
