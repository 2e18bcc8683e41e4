-- Whether the last record of $last_cells is a proper prefix of a record of $previous_last_cells, and equal to none.
with last_record as (
    select * from $last_cells
    order by line desc
    limit 1
)

select bool_and(previous.last_cell != last_record.last_cell) as is_truncated
from $previous_last_cells as previous
inner join last_record on previous.leading_hash = last_record.leading_hash
where starts_with(previous.last_cell, last_record.last_cell)
