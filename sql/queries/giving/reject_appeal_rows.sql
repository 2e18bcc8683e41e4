-- Moves the rows of outcomes that have a reject_reason to raw.rejects.
insert into raw.rejects by name
select
    $source_id as source_id,
    line,
    reject_reason as reason
from $outcomes
where reject_reason is not null;

delete from $outcomes
where reject_reason is not null;

alter table $outcomes drop column reject_reason
