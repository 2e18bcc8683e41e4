-- Each distinct cell with the parse rules of its column. Parsing reads these and not the rows, so its cost does not
-- grow with the length of a list.
-- Grain: one row per import, header, column and text.
with decoded as (
    select
        *,
        clean.decode_entities(text) as decoded_text
    from raw.value_counts
),

cells as (
    select
        *,
        clean.collapse_whitespace(decoded_text) as normalized_text
    from decoded
)

select
    columns.*,
    sources.kind as source_kind,
    cells.text,
    cells.normalized_text,
    cells.people,
    cells.normalized_text is null or lower(cells.normalized_text) in ($blank_words) as is_blank
from cells
inner join staged.columns on cells.source_id = columns.source_id and cells.header = columns.header
inner join raw.sources on cells.source_id = sources.source_id
