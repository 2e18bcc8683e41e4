-- The eligible donors who share a household with a higher-priority one. `candidates` names a subset of
-- outreach.apply_exclusions. Only donors who tie for a household's highest priority are sorted, by donor_id.
-- Grain: one row per duplicate donor.
create or replace macro outreach.household_duplicates(candidates) as table
    with shared_households as (
        select
            source_id,
            household,
            max(priority) as max_priority
        from query_table(candidates)
        where step = 'eligible'
        group by source_id, household
        having count(*) > 1
    ),

    members as materialized (
        select
            donors.source_id,
            donors.line,
            donors.household,
            donors.donor_id,
            donors.priority = shared_households.max_priority as is_best
        from query_table(candidates) as donors
        inner join shared_households
            on donors.source_id = shared_households.source_id and donors.household = shared_households.household
        where donors.step = 'eligible'
    )

    select
        source_id,
        line
    from members
    where not is_best
    union all
    select
        source_id,
        line
    from members
    where is_best
    qualify row_number() over (partition by source_id, household order by donor_id) > 1;
