-- The distinct cells of $erased_rows, counted as raw.value_counts counts them.
select
    header,
    coalesce(cell, '') as text,
    count(*) as row_count
from (select columns(*)::varchar from $erased_rows) as texts unpivot include nulls (cell for header in (columns(*)))
group by all
