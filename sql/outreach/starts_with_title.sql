-- True if `phrase` starts with one of salutation_titles, such as Mrs or Dr.
create or replace macro outreach.starts_with_title(phrase) as
regexp_matches(phrase, '(?i)^' || $salutation_titles || '\b');
