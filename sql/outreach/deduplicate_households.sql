-- Keeps the highest-priority eligible donor of each household, and gives the others the step 'same household'.
-- `households` names a subset of outreach.apply_exclusions that has only complete households.
-- Grain: one row per list and donor.
create or replace macro outreach.deduplicate_households(households) as table
    select
        donors.* exclude (source_id, priority, may_be_contacted) replace (
            if(duplicates.line is null, donors.step, 'same household') as step,
            duplicates.line is null and donors.is_recommended as is_recommended
        )
    from query_table(households) as donors
    left join
        outreach.household_duplicates(households) as duplicates
        on donors.source_id = duplicates.source_id and donors.line = duplicates.line;
