-- Returns the first given name and surname of `parsed_name`, a result of outreach.parse_name. Two spellings of one
-- person's name have equal keys.
create or replace macro outreach.person_key(parsed_name) as
nullif(outreach.given_names(parsed_name)[1] || '|' || outreach.surname(parsed_name), '|');
