-- Frozen, digest version 1. A cell without padding or a spreadsheet's ="..." wrapper. Null when empty.
create or replace macro erasure.v1_trim_cell(cell) as
case
    when cell like '="%"' then nullif(trim(cell[3:-2]), '')
    when cell < '!' or cell > '~' or ends_with(cell, ' ') or ends_with(cell, chr(160)) then nullif(trim(cell), '')
    else cell
end;
