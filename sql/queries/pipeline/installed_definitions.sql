-- The views and macros of this database. `kind` is the object type that a `drop` statement needs.
select
    'view' as kind,
    schema_name,
    view_name as name,
    comment,
    null::varchar[] as parameters
from duckdb_views()
where database_name = current_database() and not internal
union all
select
    if(function_type = 'macro', 'macro', 'macro table') as kind,
    schema_name,
    function_name as name,
    comment,
    parameters
from duckdb_functions()
where database_name = current_database() and not internal
