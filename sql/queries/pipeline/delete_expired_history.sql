-- Delete the history of runs before $cutoff_date, except each list's latest scoring and latest nightly result.
create or replace temp table expired_runs as
select run_id from meta.runs
where run_date < $cutoff_date;

delete from scores.scorings
where
    run_id in (select expired_runs.run_id from expired_runs)
    and scoring_id not in (select current_scorings.scoring_id from scores.current_scorings);

delete from scores.superseded
where until_scoring_id <= (
    select min(scorings.scoring_id) from scores.scorings
    where scorings.list_name = superseded.list_name
);

delete from scores.scoring_models
where scoring_id not in (select scorings.scoring_id from scores.scorings);

delete from monitoring.distributions
where scoring_id not in (select scorings.scoring_id from scores.scorings);

delete from monitoring.nights
where
    run_id in (select expired_runs.run_id from expired_runs)
    and night_id < (
        select max(later.night_id) from monitoring.nights as later
        where later.list_name = nights.list_name
    );

delete from raw.sources
where
    kind != 'census' and not is_current and imported_run_id in (select expired_runs.run_id from expired_runs)
    and source_id not in (select imports.source_id from giving.imports)
    and source_id not in (select appeals.source_id from results.appeals);

update meta.runs set steps = null, inputs = null, versions = null
where run_date < $cutoff_date and versions is not null
