-- Returns `cell` without padding or the ="..." wrapper that preserves leading zeros in a spreadsheet, or null if it is
-- empty. trim() is slow, so it is called only if the first or last character could be a space.
create or replace macro clean.trim_cell(cell) as
case
    when cell like '="%"' then nullif(trim(cell[3:-2]), '')
    when cell < '!' or cell > '~' or ends_with(cell, ' ') or ends_with(cell, chr(160)) then nullif(trim(cell), '')
    else cell
end;
