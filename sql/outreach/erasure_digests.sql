-- The digests of `people` under every digest version. `people` has the raw cells that erasure.v1_compute_digests
-- reads. A stored digest cannot be recomputed, so the macros of a released version never change and call no
-- cleaning macro. To normalise differently, add a version in sql/erasure/ and a branch here.
create or replace macro outreach.erasure_digests(people, secret) as table
    -- For every other row, version 2 repairs nothing and its digests are version 1's.
    with repairable_people as (
        select * from query_table(people)
        where
            contains(concat(full_name, first_name, last_name, address, address_2, city, state), '&')
            or regexp_matches(postal_code, '\.|(^|\D)\d{7,8}(\D|$)')
    )

    select
        *,
        1 as digest_version
    from erasure.v1_compute_digests('repairable_people', secret)
    union all
    select
        *,
        2 as digest_version
    from erasure.v2_compute_digests(people, secret);
