-- Returns the last word of `parsed_name`, a result of outreach.parse_name, or an empty string if there is no name.
create or replace macro outreach.surname(parsed_name) as
coalesce(flatten(parsed_name)[-1], '');
