-- Count the donors whom $target ranks, in score buckets that grow by a factor of 1.5, which suits small probabilities.
insert into monitoring.distributions by name
with buckets as (
    select
        floor(log(1.5e0, greatest(score, 1e-4))) as exponent,
        count(*) as donor_count
    from scores.predictions
    where list_name = $list_name and target = $target
    group by exponent
)

select
    $scoring_id as scoring_id,
    $basis as basis,
    'score' as column_name,
    printf('from %.2g', 1.5e0 ** exponent) as bucket,
    donor_count as people
from buckets
