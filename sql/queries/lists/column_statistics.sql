-- Statistics for inferring the kind of each header of an import, whose cells are all parsed as numbers.
-- Grain: one row per header.
select
    header,
    coalesce(sum(people) filter (where status != 'blank'), 0) as value_count,
    coalesce(sum(people) filter (where status in ('read', 'ambiguous')), 0) as number_count,
    coalesce(sum(people) filter (
        where regexp_matches(trim(text), '^(\d{1,4}|[A-Za-z]{3,9})[-/. ]\w{1,9}[-/., ]+\d{2,4}($|[ T])')
    ), 0) as date_count,
    count(*) filter (where status != 'blank') as distinct_count,
    bool_or(regexp_full_match(trim(text), '0\d+')) as has_leading_zeros,
    bool_and(number = floor(number)) as is_integer,
    bool_and(
        number between 10000 and 80000 or number between 19000101 and 21001231
        or (number between 1011900 and 31122099 and number % 10000 between 1900 and 2099)
    ) as is_in_date_range,
    coalesce(max(number) - min(number), 0) as value_range
from clean.parsed_numbers
where source_id = $source_id
group by header
