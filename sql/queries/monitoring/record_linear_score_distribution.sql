-- Count the donors whom $target ranks, in score buckets of width 0.1.
insert into monitoring.distributions by name
with buckets as (
    select
        if(score < 1, trunc(score * 10), 9)::utinyint as bucket_index, -- least() is ten times slower.
        count(*) as donor_count
    from scores.predictions
    where list_name = $list_name and target = $target
    group by bucket_index
)

select
    $scoring_id as scoring_id,
    $basis as basis,
    'score' as column_name,
    'from ' || bucket_index / 10 as bucket,
    donor_count as people
from buckets
