-- Deletes the record and rejects of the list's previous gift import, and the cells of this import's rejects.
delete from raw.rejects
where source_id in (
    select imports.source_id from giving.imports
    where imports.list_name = $list_name
);

delete from giving.imports
where list_name = $list_name;

update raw.rejects set cells = null
where source_id = $source_id;

update raw.sources set is_current = false
where source_id = $source_id
