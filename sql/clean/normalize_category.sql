-- Returns the canonical spelling of a category value of a past appeal. Punctuation other than a final period is
-- preserved, because "A+" is not "A-".
create or replace macro clean.normalize_category(cell) as
rtrim(lower(clean.collapse_whitespace(cell)), '.');
