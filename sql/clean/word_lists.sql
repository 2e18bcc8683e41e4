-- The bundled word lists, from the files NAME.words.toml. By kind, an entry is one of the `words` that equal a text,
-- one of the `patterns` (regular expressions) that match it, one of the `replacements` of a word by `value`, or a
-- pattern of the `rules`, which assign the value of the first match or, for solicit_codes, of every match.
-- Grain: one row per word list and entry.
with word_lists as (
    select unnest(word_list)
    from unnest(from_json(
        $word_lists,
        '[{"word_list": "varchar", "kind": "varchar", "description": "varchar", "source": "varchar",
        "file_name": "varchar", "entries": "varchar[][]"}]'
    )) as parsed (word_list)
)

select
    word_list,
    kind,
    unnest(range(1, len(entries) + 1)) as position,
    unnest(entries)[1] as entry,
    unnest(entries)[2] as value,
    description,
    source,
    file_name
from word_lists
