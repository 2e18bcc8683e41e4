-- Mark one donor's suppression matches for $reason as lifted. The rows remain as history.
update outreach.suppression_matches set lifted_run_id = $run_id
where list_name = $list_name and donor_id = $donor_id and mark = $reason and lifted_run_id is null
