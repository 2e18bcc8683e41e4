-- A hash of an import's parsed values.
select md5(string_agg(to_json([column_name, text, number::varchar, category]), '' order by column_name, text))
from staged.readings
where source_id = $source_id
