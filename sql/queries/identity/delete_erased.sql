-- Delete the people in $erased from every table except the lists' raw tables. A suppression keeps its row, with null
-- fields, so that the other donors it matched stay suppressed.
delete from scores.predictions
using $erased as erased
where predictions.list_name = erased.list_name and predictions.donor_id = erased.donor_id;

delete from scores.secondary_predictions
using $erased as erased
where secondary_predictions.list_name = erased.list_name and secondary_predictions.donor_id = erased.donor_id;

delete from scores.superseded
using $erased as erased
where superseded.list_name = erased.list_name and superseded.donor_id = erased.donor_id;

delete from giving.ledger
using $erased as erased
where ledger.list_name = erased.list_name and ledger.donor_id = erased.donor_id;

delete from monitoring.drafted
using $erased as erased
where drafted.list_name = erased.list_name and drafted.donor_id = erased.donor_id;

delete from outreach.decisions
using outreach.campaigns, $erased as erased
where
    decisions.campaign_id = campaigns.campaign_id and campaigns.list_name = erased.list_name
    and decisions.donor_id = erased.donor_id;

delete from outreach.members
using outreach.campaigns, $erased as erased
where
    members.campaign_id = campaigns.campaign_id and campaigns.list_name = erased.list_name
    and members.donor_id = erased.donor_id;

delete from outreach.suppression_matches
using $erased as erased
where suppression_matches.list_name = erased.list_name and suppression_matches.donor_id = erased.donor_id;

update outreach.suppressions set donor_id = null, full_name = null, address = null, city = null, postal_code = null
from $erased as erased
where
    suppressions.donor_id = erased.donor_id and coalesce(suppressions.list_name = erased.list_name, true)
    or suppressions.full_name = erased.full_name and suppressions.address = erased.address
