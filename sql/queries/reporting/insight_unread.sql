-- The counts of the population's unparsed cells, which are treated as missing.
select
    unparsed.column_name,
    unparsed.status,
    sum(unparsed.people)::bigint as people,
    arg_min(unparsed.text, (-unparsed.people, unparsed.text)) as example
from clean.unread_values as unparsed
inner join raw.sources on unparsed.source_id = sources.source_id
where sources.kind = 'census'
group by unparsed.column_name, unparsed.status
order by unparsed.column_name, unparsed.status
