-- Subtract $cell_counts from one import's rows of $counts_table. A cell whose count reaches 0 is deleted, because a
-- birth date or a job title can identify a person.
update $counts_table as counts set people = counts.people - erased.row_count
from $cell_counts as erased
where counts.source_id = $source_id and counts.header = erased.header and counts.text = erased.text;

delete from $counts_table
where people = 0
