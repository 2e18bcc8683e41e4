-- A DataFrame's import holds each distinct cell once. Redefine clean.distinct_cells with the row counts of
-- $cell_counts.
create temp table cell_weights as
with cells as (
    select * from $cell_counts unpivot (text for header in (columns(* exclude (_group, _row_count))))
)

-- A header that is in several groups has all its rows counted in each.
select
    header,
    text,
    (sum(_row_count) // count(distinct _group))::bigint as people
from cells
group by header, text;

alter view clean.distinct_cells rename to unweighted_cells;

create view clean.distinct_cells as
select unweighted_cells.* replace (coalesce(cell_weights.people, 0) as people)
from clean.unweighted_cells
left join cell_weights
    on unweighted_cells.header = cell_weights.header and unweighted_cells.text = cell_weights.text
