-- The top $max_listed recommended donors of $basis in $eligibility, and a uniform sample of $max_sampled of them, with
-- the $column_names of clean.donors.
-- Grain: one row per donor.
with recommended as materialized (
    select
        line,
        donor_id,
        score,
        expected_gift,
        expected_net,
        priority
    from $eligibility
    where is_recommended and scores.get_basis(expected_gift) = $basis
),

top_donors as (
    select * from recommended
    order by priority desc, donor_id asc
    limit $max_listed
),

sampled as (
    select line from recommended
    order by md5(donor_id)
    limit $max_sampled
),

ranking as (
    select
        coalesce(top_donors.line, sampled.line) as line,
        top_donors.* exclude (line, donor_id),
        top_donors.line is not null as is_listed,
        sampled.line is not null as is_sampled
    from top_donors
    full join sampled on top_donors.line = sampled.line
),

donors as (
    select
        line,
        columns(lambda name: list_contains($column_names, name))
    from clean.donors
    where list_name = $list_name
)

select
    ranking as _ranking,
    donors.* exclude (line)
from donors
inner join ranking on donors.line = ranking.line
