-- Parses dates as days since 1970, and birth dates as ages on the run's date. The order of a date such as 03/04/1961 is
-- inferred from the rest of its column, or else from the locale; otherwise its status is ambiguous. A time and its
-- offset are dropped, so the date is the one in the value's own zone. An unparseable date of last mailing fails closed:
-- it counts as today. MySQL's 0000-00-00 is blank.
-- Grain: one row per import, header, column and text.
with without_times as (
    select
        *,
        regexp_replace(
            normalized_text,
            '(?i)[ T]\d{1,2}:\d\d.*|^(?:mon|tue|wed|thu|fri|sat|sun)\w*,? |^(\d{5}|\d{7,8})[.,]\d+$'
            || '|^(\d{8})(?:[ T]?\d{6}(?:[.Z+-].*)?|[ T]\d{4})$|^(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)$',
            '\1\2\3',
            'g'
        ) as day_text
    from clean.distinct_cells
    where kind in ('birth_date', 'date')
),

tokenized as (
    select
        *,
        trim(regexp_replace(
            regexp_replace(
                regexp_replace(lower(day_text), '(\d)(?:st|nd|rd|th)(?: of)?|(sep)t\b', '\1\2', 'g'),
                '^(\d\d?)([a-z]{3})(\d+)$', '\1 \2 \3'
            ),
            '[-/., ]+', ' ', 'g'
        )) as parts
    from without_times
),

-- A two-digit year is the latest year with those digits that is not in the future.
with_full_years as (
    select
        *,
        case
            when regexp_full_match(parts, '(\d\d?|[a-z]+) \w+ \d\d')
                then parts[:-3] || (year(as_of_date) - (year(as_of_date) - parts[-2:]::int) % 100)
            -- 08232026, or 8232026 without its leading zero. 20260823 cannot match, since no month is 18, 19 or 20.
            when regexp_full_match(parts, '\d{3,4}(18|19|20)\d\d')
                then concat_ws(' ', parts[:-7], parts[-6:-5], parts[-4:])
            else parts
        end as date_text,
        -- A column with many six-digit values has dates such as 113025, so its 11526 is not a serial date.
        avg(regexp_full_match(parts, '\d{6}')::int) over (partition by source_id, header, column_name)
        >= 0.1 as has_six_digit_dates
    from tokenized
),

parsed as (
    select
        *,
        case
            -- DuckDB would also read "epoch" and "infinity", and 04030101 as a day in the year 403.
            when not regexp_matches(date_text, '^\d{5}$|\b(19|2\d)\d\d(\d{4})?\b|\b18\d\d\b') then null
            when regexp_full_match(date_text, '\d{4}') then make_date(date_text::int, 7, 1)
            -- A spreadsheet's serial date.
            when regexp_full_match(date_text, '\d{5}')
                then if(has_six_digit_dates, null, date '1899-12-30' + date_text::int)
            when regexp_matches(date_text, '^\d{4}')
                then try_strptime(date_text, ['%Y %m %d', '%Y%m%d', '%Y %b %d', '%Y %B %d'])
            else try_strptime(date_text, ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y'])
        end::date as unambiguous_date,
        case when regexp_matches(date_text, '^\d\d? .* \d{4}$') then try_strptime(date_text, '%d %m %Y') end
            as day_first,
        case when regexp_matches(date_text, '^\d\d? .* \d{4}$') then try_strptime(date_text, '%m %d %Y') end
            as month_first
    from with_full_years
),

resolved as (
    select
        *,
        bool_or(day_first is not null and month_first is null) over same_column as has_day_first,
        bool_or(month_first is not null and day_first is null) over same_column as has_month_first,
        case
            when day_first is null or month_first is null or day_first = month_first
                then coalesce(unambiguous_date, day_first, month_first)
            when has_day_first != has_month_first then if(has_day_first, day_first, month_first)
            when date_order = 'day first' then day_first
            when date_order = 'month first' then month_first
        end as day
    from parsed
    window same_column as (partition by source_id, header, column_name)
),

with_ages as (
    select
        *,
        year(age(as_of_date::timestamp, day::timestamp)) as years
    from resolved
)

select
    source_id,
    header,
    column_name,
    text,
    people,
    case
        when kind = 'birth_date' then if(years between lowest and highest, years, null)
        when
            not is_blank and not regexp_full_match(parts, 'never|0000 ?00 ?00')
            then date_diff('day', date '1970-01-01', coalesce(day, as_of_date))
    end::double as number,
    null::varchar as category,
    case
        when day is not null then if(number is null, 'out of range', 'read')
        when day_first is not null then 'ambiguous'
        when number is not null then 'unclear'
        when is_blank or kind = 'date' then 'blank'
        else 'unmapped'
    end as status
from with_ages
