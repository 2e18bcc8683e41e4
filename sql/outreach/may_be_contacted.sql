-- True unless `reasons`, a donor's suppression reasons as text or null, includes one that blocks contact.
create or replace macro outreach.may_be_contacted(reasons) as
$blocks_contact(reasons) is not true;
