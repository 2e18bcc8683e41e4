-- Maps category cells to the population's values. The configured spellings take precedence, then the population's
-- values in any letter case, then the bundled vocabulary. Any other text is a new value in a census, and unmapped in a
-- list.
-- Grain: one row per import, header, column and text.
with cells as (
    select
        *,
        clean.normalize_words(normalized_text) as words,
        ' ' || words || ' ' as padded,
        source_kind = 'list' as is_list
    from clean.distinct_cells
    where kind = 'category'
),

spellings as (
    select
        *,
        clean.decode_entities(spelling) as decoded,
        clean.normalize_words(spelling) as normalized_spelling,
        ' ' || normalized_spelling || ' ' as padded
    from clean.vocabulary
),

matches as (
    select
        cells.source_id,
        cells.column_name,
        cells.text,
        spellings.priority,
        spellings.value
    from cells
    inner join spellings on cells.column_name = spellings.column_name
    where
        spellings.origin = 'user'
        and lower(cells.normalized_text) = lower(trim(clean.normalize_unicode(spellings.decoded)))
    union all
    select
        cells.source_id,
        cells.column_name,
        cells.text,
        0 as priority,
        known.value
    from cells
    inner join clean.population_values as known
        on cells.column_name = known.column_name and lower(cells.normalized_text) = lower(known.value)
    union all
    select
        cells.source_id,
        cells.column_name,
        cells.text,
        -- A match of the whole cell takes precedence over a phrase in it, and a higher degree over a lower one.
        spellings.priority
        + if(cells.words = spellings.normalized_spelling, 0, 1e9 - 1e6 * coalesce(spellings.number, 0)) as priority,
        spellings.value
    from cells
    inner join spellings on cells.column_name = spellings.column_name
    where
        cells.has_vocabulary and not cells.is_blank and spellings.origin = 'almoner'
        and spellings.normalized_spelling != ''
        and (
            cells.words = spellings.normalized_spelling
            or not spellings.is_whole_cell and contains(cells.padded, spellings.padded)
        )
),

best_matches as (
    select
        source_id,
        column_name,
        text,
        arg_min_null(value, priority) as value
    from matches
    group by all
),

mapped as (
    select
        cells.*,
        cells.is_blank and (cells.is_list or cells.has_vocabulary or cells.normalized_text is null)
        or best_matches.text is not null as is_recognized,
        case
            when best_matches.text is not null then best_matches.value
            when cells.is_list then null
            when cells.is_blank and cells.has_vocabulary then cells.unknown_as
            else first_value(cells.normalized_text) over (
                partition by cells.source_id, cells.header, lower(cells.normalized_text)
                order by cells.people desc, cells.normalized_text asc
            )
        end as value
    from cells
    left join best_matches
        on
            cells.source_id = best_matches.source_id and cells.column_name = best_matches.column_name
            and cells.text = best_matches.text
),

ranks as (
    select distinct
        column_name,
        value,
        number
    from clean.vocabulary
    where number is not null
)

select
    mapped.source_id,
    mapped.header,
    mapped.column_name,
    mapped.text,
    mapped.people,
    ranks.number,
    -- A value that the population lacks is unknown to every model.
    case
        when not mapped.is_list or known.value is not null or ranks.number is not null then mapped.value
    end as category,
    case
        when category is not null then 'read'
        when mapped.value is null and mapped.is_recognized then 'blank'
        else 'unmapped'
    end as status
from mapped
left join ranks on mapped.fills is not null and mapped.column_name = ranks.column_name and mapped.value = ranks.value
left join clean.population_values as known on mapped.column_name = known.column_name and mapped.value = known.value
