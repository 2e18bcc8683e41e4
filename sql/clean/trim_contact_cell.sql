-- Returns clean.trim_cell of an id, name or address, or null if `cell` is a spreadsheet error such as #REF!. Flags must
-- not use it, because an error in an opt-out column stops letters.
create or replace macro clean.trim_contact_cell(cell) as
case
    when cell like '#%' and regexp_full_match(cell, $spreadsheet_errors || '|' || $lookup_misses) then null
    else clean.trim_cell(cell)
end;
