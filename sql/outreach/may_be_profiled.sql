-- True unless `reasons`, a donor's suppression reasons as text or null, includes one that blocks profiling.
create or replace macro outreach.may_be_profiled(reasons) as
$blocks_profiling(reasons) is not true;
