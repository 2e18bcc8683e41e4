-- Classifies the type, status and flag cells of a gift export. `descriptors` joins a row's cells, each as column=cell,
-- so that each combination is classified once. The meanings configured in [gift_words] take precedence.
-- Grain: one row per distinct combination and cell.
with cells as (
    select
        descriptors,
        count(*) as row_count,
        unnest(string_split(descriptors, chr(31))) as cell
    from $gift_cells
    group by descriptors
),

split_cells as (
    select
        descriptors,
        row_count,
        split_part(cell, '=', 1) as column_name,
        trim(cell[length(column_name) + 2:]) as text
    from cells
)

select
    split_cells.*,
    coalesce(
        configured.value ->> '$',
        -- Some systems write PledgePayment for Pledge Payment.
        giving.classify_gift_word(
            column_name, clean.normalize_words(regexp_replace(text, '([a-z])([A-Z])', '\1 \2', 'g'))
        )
    ) as meaning
from split_cells
left join json_each($configured_meanings) as configured on lower(split_cells.text) = configured.key
