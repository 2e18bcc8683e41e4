-- True if `reasons` includes a permanent suppression reason, which is recorded until it is lifted.
create or replace macro outreach.suppresses(reasons) as
$has_permanent_reason(reasons);
