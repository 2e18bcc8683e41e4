-- Adds to $staged_suppressions each row of the file that has too many or too few cells. Its id is the cell at the
-- 1-based $id_position.
insert into $staged_suppressions by name
select
    line,
    $list_name as list_name,
    clean.trim_contact_cell(cells[$id_position]) as donor_id,
    $mark as marks
from raw.rejects
where source_id = $source_id and clean.trim_contact_cell(cells[$id_position]) is not null
