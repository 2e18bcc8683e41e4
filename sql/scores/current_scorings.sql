-- Each list's last scoring. is_stale is true if the list or the population has since been imported or reparsed.
-- model_id and cut are those of the census model, and null for a list with no census columns.
-- Grain: one row per list.
select
    scorings.*,
    models.cut,
    sources.source_id != scorings.source_id or scorings.run_id < greatest(sources.read_run_id, (
        select max(population.read_run_id) from raw.sources as population
        where population.list_name is null
    )) as is_stale
from scores.scorings
left join models.models on scorings.model_id = models.model_id
inner join raw.sources on scorings.list_name = sources.list_name and sources.is_current
qualify scorings.scoring_id = max(scorings.scoring_id) over (partition by scorings.list_name)
