-- The steps that exclude any donor of $totals from the recommended mailing.
-- Grain: one row per step.
select
    steps.step,
    steps.meaning,
    sum(totals.donor_count) as removed
from $totals as totals
inner join outreach.steps on outreach.get_exclusion_step(totals.step, totals.expected_net) = steps.step
where totals.is_recommended is not true
group by steps.position, steps.step, steps.meaning
order by steps.position
