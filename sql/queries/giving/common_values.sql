-- The most frequent values of one header of an import. A rare value has no predictive use, and could identify a person.
select clean.normalize_category(text) as value
from clean.distinct_cells
where source_id = $source_id and header = $header and not is_blank
group by value
having sum(people) >= $min_row_count
order by sum(people) desc, value asc
limit $max_value_count
