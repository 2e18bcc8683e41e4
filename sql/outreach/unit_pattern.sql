-- Returns the regular expression for the unit in a normalized address, with its number or letter as group 1. It is a
-- macro because a pattern that is not a constant is compiled again for every row.
create or replace macro outreach.unit_pattern() as
'(?:\bapt )+(\d+(?: [a-z]\b)?|[a-z]\d*)\b';
