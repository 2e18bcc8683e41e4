-- The row of $raw_table at $line, and the duplicate rows that were merged into it.
select * from $raw_table
where
    _line = $line
    or _line in (
        select line from staged.identities
        where source_id = $source_id and kept_line = $line
    )
