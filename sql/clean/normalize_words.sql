-- Returns `cell` as lower-case words separated by one space, without accents or punctuation: "Ph.D. (Café)" is "phd
-- cafe".
create or replace macro clean.normalize_words(cell) as
trim(regexp_replace(regexp_replace(lower(strip_accents(cell)), '[.''’]', '', 'g'), '[^\pL\pN]+', ' ', 'g'));
