-- Every name and address of a suppressed person: the suppression's own, and each one that the donor with its id has
-- had. A file's address cell may also hold a house name, a care-of line or the city, so a named row of a file gives a
-- second address, of its street line and unit only. This view splits cells at their separators, which normalization
-- removes; outreach.street_keys_match alone compares addresses.
-- Grain: one row per mark, name and address.
with identities as (
    select
        suppression_id,
        mark,
        full_name,
        address,
        city,
        postal_code,
        run_id,
        is_from_file
    from outreach.suppressions
    where
        suppression_id not in (
            select lifted.suppression_id from outreach.suppression_matches as lifted
            where lifted.lifted_run_id is not null and lifted.matched_by = 'id'
        )
    union all
    select
        suppression_id,
        mark,
        full_name,
        address,
        city,
        postal_code,
        run_id,
        false as is_from_file
    from outreach.suppression_matches
    where matched_by = 'id' and lifted_run_id is null
),

street_lines as (
    select
        *,
        -- Not a where clause: DuckDB would extract the street of every address before it applied the filter.
        case
            when is_from_file and full_name is not null and regexp_matches(address, '[,;\r\n\t]')
                then regexp_extract(address, '(?:^|[,;\r\n\t]) *(\d+[a-zA-Z]?,? +\w*\pL[^,;\r\n\t]*)', 1)
        end as street,
        regexp_extract(replace(address, street, ''), '(?i)(\b' || $unit_line_designators || '\b|#)[. #]*\w+') as unit
    from identities
),

address_variants as (
    select * from identities
    union all
    select * exclude (street, unit) replace (trim(street || ' ' || unit) as address) from street_lines
    where street != ''
)

select
    max(suppression_id) as suppression_id,
    max(run_id) as run_id,
    mark,
    full_name,
    address,
    city,
    postal_code
from address_variants
where address is not null
group by all
