-- The raw cells of $contacts that outreach.erasure_digests reads, for $list_name or, if that is null, for every list.
-- Each cell of a rejected row is included as an id, because its columns are unknown.
with lists as (
    select distinct list_name
    from raw.sources
    where list_name = coalesce($list_name, list_name)
),

identities as (
    select
        line,
        donor_id,
        full_name,
        first_name,
        last_name,
        address,
        address_2,
        city,
        state,
        postal_code,
        is_zip
    from $contacts
    union all by name
    select
        line,
        trim(unnest(cells)) as donor_id
    from raw.rejects
    where source_id = $source_id
)

select * from identities
cross join lists
