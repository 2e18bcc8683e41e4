-- Returns the trimmed cell, or null if it is empty or one of placeholder_gift_ids.
create or replace macro giving.normalize_gift_id(cell) as
if(lower(trim(cell)) in ($placeholder_gift_ids), null, clean.trim_cell(cell));
