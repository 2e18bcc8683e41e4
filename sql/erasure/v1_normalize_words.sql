-- Frozen, digest version 1. Lower-case words without accents or punctuation.
create or replace macro erasure.v1_normalize_words(cell) as
trim(regexp_replace(regexp_replace(lower(strip_accents(cell)), '[.''’]', '', 'g'), '[^\pL\pN]+', ' ', 'g'));
