-- Formats a number as text, without the ".0" of an integer.
create or replace macro insight.format_number(number) as
regexp_replace(number::varchar, '\.0$', '');
