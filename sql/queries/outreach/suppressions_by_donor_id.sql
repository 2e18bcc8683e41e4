-- The suppressions that were recorded under one donor's id.
select * from outreach.suppressions
where donor_id = $donor_id and coalesce(list_name, $list_name) = $list_name
