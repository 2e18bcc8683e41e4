-- The lists that have, or have had, the id $donor_id.
select list_name from staged.mailing_donors
where donor_id = $donor_id
union
select list_name from scores.versions
where donor_id = $donor_id
union
select list_name from outreach.suppression_matches
where donor_id = $donor_id
union
select list_name from giving.ledger
where donor_id = $donor_id
union
select list_name from results.letters
where donor_id = $donor_id
union
select campaigns.list_name
from outreach.decisions
inner join outreach.campaigns on decisions.campaign_id = campaigns.campaign_id
where decisions.donor_id = $donor_id
order by list_name
