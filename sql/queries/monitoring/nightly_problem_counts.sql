-- The counts of one list's rejected rows, unclear opt-outs and letters to pull.
-- Grain: one row.
with rejected as (
    select count(*) as rejected_count
    from raw.rejects
    where source_id = $source_id and cells is not null
),

unclear as (
    select coalesce(sum(people), 0) as unclear_count
    from clean.unread_values
    where source_id = $source_id and status = 'unclear'
),

pulled as (
    select count(*) as pulled_count
    from outreach.member_states as states
    inner join outreach.campaigns on states.campaign_id = campaigns.campaign_id
    where
        campaigns.list_name = $list_name and states.is_in_last_export
        and campaigns.exported_date >= $today::date - $pull_window_days::integer
)

select * from rejected, unclear, pulled
