-- Parses formatted numbers, such as $1,000.00, ($50.00) and 1.000,50. The decimal mark of a cell such as 1.000 is
-- inferred from the rest of its column, or else from the locale; otherwise its status is ambiguous.
-- Grain: one row per import, header, column and text.
with stripped as (
    select
        *,
        regexp_replace(
            normalized_text, '(?i)\p{Sc}|\b' || $number_currency_codes || '\b|' || $number_units || '$', '', 'g'
        ) as number_text
    from clean.distinct_cells
    where kind = 'number' or above is not null
),

unsigned as (
    select
        *,
        case when regexp_matches(number_text, '^ *(\(.*\)|[-−].*|.*-) *$') then -1 else 1 end as sign,
        regexp_replace(trim(number_text, ' ()+-−'), '[ ''’](\d{3})\b', '\1', 'g') as digits
    from stripped
),

parsed as (
    select
        *,
        case
            when regexp_full_match(digits, '(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?')
                then sign * try_cast(replace(digits, ',', '') as double)
        end as with_point,
        case
            when regexp_full_match(digits, '(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?')
                then sign * try_cast(replace(replace(digits, '.', ''), ',', '.') as double)
        end as with_comma
    from unsigned
),

range_checked as (
    select
        *,
        coalesce(with_point between coalesce(lowest, -1e30) and coalesce(highest, 1e30), false) as is_point_in_range,
        coalesce(with_comma between coalesce(lowest, -1e30) and coalesce(highest, 1e30), false) as is_comma_in_range
    from parsed
),

with_decimal_marks as (
    select
        *,
        bool_or(with_point is not null and with_comma is null) over same_column as has_points,
        bool_or(with_comma is not null and with_point is null) over same_column as has_commas,
        case
            when not is_comma_in_range or with_point = with_comma then '.'
            when not is_point_in_range then ','
            when has_points != has_commas then if(has_points, '.', ',')
            when decimal_mark in ('.', ',') then decimal_mark
            -- A file that separates cells with commas does not also use them for decimals.
            when decimal_mark = 'not comma' and digits like '%,%' then '.'
        end as mark
    from range_checked
    window same_column as (partition by source_id, header, column_name)
),

numbers as (
    select
        *,
        case when mark = '.' and is_point_in_range then with_point when mark = ',' then with_comma end as number
    from with_decimal_marks
),

ranks as (
    select distinct
        column_name,
        number,
        value
    from clean.vocabulary
    where number is not null
)

select
    numbers.source_id,
    numbers.header,
    numbers.column_name,
    numbers.text,
    numbers.people,
    coalesce((numbers.number > numbers.above)::double, numbers.number) as number,
    ranks.value as category,
    case
        when numbers.number is not null then 'read'
        when numbers.is_blank then 'blank'
        when numbers.mark is null then 'ambiguous'
        when coalesce(numbers.with_point, numbers.with_comma) is not null then 'out of range'
        else 'unmapped'
    end as status
from numbers
left join ranks on numbers.fills = ranks.column_name and numbers.number = ranks.number
