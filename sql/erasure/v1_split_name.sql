-- Frozen, digest version 1. The people in full_name, each as a list of words.
create or replace macro erasure.v1_split_name(full_name) as
list_transform(
    string_split(
        erasure.v1_normalize_words(replace(regexp_replace(
            regexp_replace(full_name, '(?i)\(.*?\)|[, ]+(jr|sr|ii|iii|iv|esq|ph\.?d|m\.?d|obe|mbe)\b\.?', '', 'g'),
            '^([^,]+),(.+)$', '\2 \1'
        ), '&', ' and ')),
        ' and '
    ),
    lambda person: list_filter(
        string_split(person, ' '),
        lambda word: word not in (
            '', 'mr', 'mrs', 'ms', 'miss', 'mx', 'dr', 'prof', 'rev', 'sir', 'dame', 'the', 'late', 'estate', 'of'
        )
    )
);
