-- Parses labels as 1 and 0. For example, >50K., " >50k", 1 and yes are all 1.
-- Grain: one row per import, header, column and text.
select
    source_id,
    header,
    column_name,
    text,
    people,
    case
        when regexp_full_match(normalized_text, '(?i)(>|over|above) ?\$?50(k|,?000)\.?|high') then 1
        when regexp_full_match(normalized_text, '(?i)(<=?|≤|under|below) ?\$?50(k|,?000)\.?|low') then 0
        else clean.parse_boolean(normalized_text)::int
    end::double as number,
    null::varchar as category,
    case when number is not null then 'read' when is_blank then 'blank' else 'unmapped' end as status
from clean.distinct_cells
where kind = 'label' and above is null
