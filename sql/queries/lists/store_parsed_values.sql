-- Stores the parsed value of each distinct cell of an import, so that reading a row needs only a join.
insert into staged.readings by name
select * from clean.parsed_numbers
where source_id = $source_id
union all
select * from clean.parsed_dates
where source_id = $source_id
union all
select * from clean.parsed_categories
where source_id = $source_id
union all
select * from clean.parsed_labels
where source_id = $source_id
union all
select * from clean.parsed_suppression_flags
where source_id = $source_id
