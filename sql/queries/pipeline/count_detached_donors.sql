-- The number of ids with stored gifts, campaign history or suppressions that the import $source_id has only in
-- another spelling.
with stored_ids as (
    select donor_id from giving.ledger
    where list_name = $list_name
    union
    select donor_id from results.letters
    where list_name = $list_name
    union
    select donor_id from outreach.suppression_matches
    where list_name = $list_name
    union
    select members.donor_id
    from outreach.members
    inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id
    where campaigns.list_name = $list_name
),

imported_ids as materialized (
    select donor_id from staged.apply_resolved_ids('staged.contacts')
    where source_id = $source_id
)

select count(*) as donor_count
from stored_ids
anti join imported_ids as identical on stored_ids.donor_id = identical.donor_id
semi join imported_ids as respelled
    on outreach.normalize_id(stored_ids.donor_id) = outreach.normalize_id(respelled.donor_id)
