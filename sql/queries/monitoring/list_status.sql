-- Each list, with its last scoring, import of gifts and campaign.
with campaigns as (
    select * from outreach.campaigns
    qualify campaign_id = max(campaign_id) over (partition by list_name)
)

select
    imports.list_name,
    imports.source,
    imports.rows_loaded as donors,
    imports.rows_rejected,
    scorings.model_id,
    scorings.run_id as scored_run_id,
    coalesce(scorings.is_stale, false) as is_stale,
    scorings.results_model_id,
    sources.source as gifts_source,
    gifts.imported_date as gifts_imported_date,
    campaigns.campaign,
    campaigns.exported_date
from clean.imports
left join scores.current_scorings as scorings on imports.list_name = scorings.list_name
left join giving.imports as gifts on imports.list_name = gifts.list_name
left join raw.sources on gifts.source_id = sources.source_id
left join campaigns on imports.list_name = campaigns.list_name
where imports.kind = 'list'
order by imports.list_name
