-- Returns a list of words for each person in `full_name`, given names first, without titles or suffixes: "Smith, Dr
-- John A. & Jane (née Day)" is [[john, a], [jane, smith]].
create or replace macro outreach.parse_name(full_name) as
list_transform(
    string_split(
        clean.normalize_words(replace(regexp_replace(
            regexp_replace(full_name, '(?i)\(.*?\)|[, ]+' || $name_suffixes || '\b\.?', '', 'g'),
            '^([^,]+),(.+)$', '\2 \1'
        ), '&', ' and ')),
        ' and '
    ),
    lambda person: list_filter(
        string_split(person, ' '),
        lambda word: word not in ('', $ignored_name_words)
    )
);
