-- Joins `names` into a phrase: "Ann, Bo and Cy".
create or replace macro outreach.format_list(names) as
case when len(names) > 1 then array_to_string(names[:-2], ', ') || ' and ' || names[-1] else names[1] end;
