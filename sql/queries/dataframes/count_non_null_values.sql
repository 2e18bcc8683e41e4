-- Count a DataFrame's non-null rows for each column. Line N of $non_null_flags is row N of $cell_counts.
insert into staged.recorded by name
with flags as (
    select * from $non_null_flags unpivot (has_value for column_name in (columns(* exclude (_line))))
)

select
    $source_id as source_id,
    flags.column_name,
    sum(if(flags.has_value, cell_counts._row_count, 0)) as people,
    sum(cell_counts._row_count) as out_of
from flags
inner join $cell_counts as cell_counts
    on flags._line = cell_counts.rowid and flags.column_name = cell_counts._group
group by flags.column_name
