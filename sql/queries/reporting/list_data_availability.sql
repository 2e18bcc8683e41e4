-- Whether $list_name has data for the slower queries of the outreach report.
-- Grain: one row.
select
    $list_name in (select campaigns.list_name from outreach.campaigns) as has_campaigns,
    $list_name in (select results_choices.list_name from models.results_choices) as has_model_selection
