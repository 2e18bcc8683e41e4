-- Stores the new rows of $matches, so that a donor stays suppressed after a change of address or name.
insert into outreach.suppression_matches by name
select distinct
    matches.*,
    $matched_by as matched_by,
    $run_id as run_id
from $matches as matches
anti join outreach.suppression_matches as recorded
    on
        matches.suppression_id = recorded.suppression_id and matches.list_name = recorded.list_name
        and matches.donor_id = recorded.donor_id
        and (
            recorded.lifted_run_id is not null or $matched_by != 'id'
            or (matches.full_name, matches.address, matches.city, matches.postal_code)
            is not distinct from (recorded.full_name, recorded.address, recorded.city, recorded.postal_code)
        )
