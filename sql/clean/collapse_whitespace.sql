-- Returns the cell with its Unicode normalized, and one space for each run of whitespace and format characters. Null if
-- the result is empty.
create or replace macro clean.collapse_whitespace(cell) as
clean.trim_cell(regexp_replace(clean.normalize_unicode(cell), '[\s\p{Z}\p{Cf}]+', ' ', 'g'));
