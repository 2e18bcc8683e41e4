-- The step of outreach.steps for the first suppression reason in `reasons`, or null if there is none.
create or replace macro outreach.get_suppression_step(reasons) as
$first_suppression_step(reasons);
