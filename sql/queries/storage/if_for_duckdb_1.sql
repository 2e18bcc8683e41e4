-- DuckDB 2 stores `if` in a view as a call of a function, which DuckDB 1 lacks.
create or replace macro main.if(test, yes, otherwise) as case when test then yes else otherwise end;
