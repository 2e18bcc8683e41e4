-- The scores that were current after the run `run`, whether or not it scored: from scores.as_of(12).
-- Grain: one row per list and donor.
create or replace macro scores.as_of(run) as table
    with last_scorings as (
        select
            list_name,
            max(run_id) as run_id
        from scores.scorings
        where run_id <= run
        group by list_name
    )

    select history.*
    from scores.history
    semi join last_scorings on history.list_name = last_scorings.list_name and history.run_id = last_scorings.run_id;
