-- Returns true if a cell of a gift export's recurring column, which may hold a flag or the id of a schedule, matches
-- none of non_recurring_values. It is false for an empty cell.
create or replace macro giving.is_recurring_flag_set(cell) as
not regexp_full_match(coalesce(cell, ''), '(?i)\s*' || $non_recurring_values || '\s*');
