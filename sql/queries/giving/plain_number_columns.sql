-- The columns of an import in which a cast of every cell to double equals its parsed value.
select column_name
from staged.readings
where source_id = $source_id
group by column_name
having bool_and(number is not distinct from try_cast(text as double))
