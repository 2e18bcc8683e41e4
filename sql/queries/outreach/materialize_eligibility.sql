-- Creates $eligibility, with one row per donor of $list_name, and $totals, with their sums by step and band. The bands
-- are narrow enough for a smooth curve: 0.5% of a predicted amount or, without one, 0.001 of a score.
-- step is an enum, because updated text cannot spill to disk.
create or replace temp type step_name as enum ( -- noqa: PRS
    select step from outreach.steps
    union all
    select 'eligible' as step
);

-- The joins are written in their fastest order, which DuckDB's cardinality estimates would change.
set disabled_optimizers = 'join_order,build_side_probe_side';

create or replace temp table $eligibility as
select * exclude (list_name) replace (step::step_name as step)
from outreach.apply_exclusions($cost_per_letter::double)
where list_name = $list_name;

reset disabled_optimizers;

update $eligibility as donors set step = 'same household', is_recommended = false
from outreach.household_duplicates($eligibility) as duplicates
where donors.line = duplicates.line;

create or replace temp table $totals as
select
    step,
    scores.get_basis(expected_gift) as basis,
    is_recommended,
    floor(if(expected_gift is null, score * 1000, ln(greatest(expected_gift, 1e-6)) * 200)) as band,
    count(*) as donor_count,
    sum(score) as score_sum,
    sum(expected_gift) as expected_revenue,
    sum(expected_net) as expected_net,
    -- md5_number_lower returns the same value, at a quarter of the speed.
    sum(case when is_recommended then (md5_number(donor_id) >> 64)::ubigint end) as digest
from $eligibility
group by all;

alter table $totals alter step type varchar
