-- Each column's fraction of gradient boosting's total split gain on a comparison's training rows. Ranks 1 to 5 are the
-- features of the top-five refit.
-- Grain: one row per comparison and column.
with by_column as (
    select
        comparison_id,
        column_name,
        sum(share order by term) as share
    from models.term_gains
    group by all
)

select
    *,
    row_number() over (partition by comparison_id order by share desc, column_name asc) as rank
from by_column
