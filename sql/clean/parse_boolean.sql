-- True for a cell in yes_words, false for one in no_words, and otherwise null.
create or replace macro clean.parse_boolean(cell) as
case
    when lower(cell) in ($yes_words) then true
    when lower(cell) in ($no_words) then false
end;
