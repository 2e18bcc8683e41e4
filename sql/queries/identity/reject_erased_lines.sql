-- Record $lines as rejects that have no cells, and delete their resolved ids and household keys.
delete from raw.rejects
using $lines as lines
where rejects.source_id = lines.source_id and rejects.line = lines.line;

insert into raw.rejects by name
select
    source_id,
    line,
    $reason as reason
from $lines;

delete from staged.identities
using $lines as lines
where identities.source_id = lines.source_id and identities.line = lines.line;

delete from staged.kept_homes
using $lines as lines
where kept_homes.source_id = lines.source_id and kept_homes.line = lines.line
