-- The $household_count eligible households of $eligibility with the highest priority, of which $control_count form
-- the control group. It is drawn by a hash, so it is reproducible.
-- Grain: one row per selected household.
with selected as (
    select
        donor_id,
        household,
        line,
        score,
        expected_gift,
        priority
    from $eligibility
    where step = 'eligible'
    order by priority desc, donor_id asc
    limit $household_count
),

control_group as (
    select household
    from selected
    order by md5($campaign || '|' || household)
    limit $control_count
)

select
    selected.*,
    row_number() over (order by selected.priority desc, selected.donor_id asc) as household_rank,
    control_group.household is not null as is_control
from selected
left join control_group on selected.household = control_group.household
