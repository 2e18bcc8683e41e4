-- Parses opt-out, death and consent cells as suppression reasons. They fail closed: a flag is set unless it is empty or
-- an explicit no, a consent needs an explicit yes, and a solicit code applies if it restricts letters at all. A
-- spreadsheet error, such as #REF!, stops letters, but is no evidence of a death or a bad address. #N/A is a lookup
-- that found no flag, and an empty date is an unset flag.
-- Grain: one row per import, header, column and text.
with cells as (
    select
        *,
        clean.parse_boolean(normalized_text) as answer,
        regexp_full_match(normalized_text, $spreadsheet_errors) as is_error,
        regexp_full_match(normalized_text, $lookup_misses)
        or regexp_full_match(normalized_text, $empty_date_patterns)
        or (marks = 'deceased' and regexp_full_match(normalized_text, $placeholder_date_patterns)) as is_placeholder,
        -- An opt-out from email or calls does not apply to letters.
        regexp_replace(
            regexp_replace(coalesce(clean.normalize_words(normalized_text), ''), '\be mail', 'email', 'g'),
            '\b' || $ignored_consent_phrases || '\b', '', 'g'
        ) as words
    from clean.distinct_cells
    where role = 'suppression'
)

select
    source_id,
    header,
    column_name,
    text,
    people,
    null::double as number,
    case
        when is_error then if(marks = 'not_profiled', marks, 'opted_out')
        when kind = 'flag'
            then case
                when
                    normalized_text is not null and answer is not false and not is_placeholder
                    and words not in ($unset_flag_words)
                    then marks
                when answer is false and marks = 'opted_out' then 'willing'
            end
        when kind = 'permission' then if(answer is true, 'willing', marks)
        else $solicit_codes(words)
    end as category,
    case
        when normalized_text is null then 'blank'
        when is_error then 'unclear'
        -- A date says when the flag was set, which is an explicit yes.
        when
            kind != 'codes' and answer is null and category is not null
            and not regexp_matches(normalized_text, '\d{2}')
            then 'unclear'
        else 'read'
    end as status
from cells
