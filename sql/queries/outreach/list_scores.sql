-- One list's scores in rank order, followed by its unscored donors.
-- Grain: one row per donor.
with donors as (
    select * from scores.latest
    union all by name
    select
        list_name,
        donor_id,
        false as is_recommended,
        reason as unscored_reason
    from scores.unscored
)

select * exclude (list_name, run_id) from donors
where list_name = $list_name
order by rank, donor_id
