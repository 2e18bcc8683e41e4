-- The donors who have no row in scores.latest, with the reason.
-- Grain: one row per list and donor.
select
    contacts.list_name,
    contacts.donor_id,
    scores.get_unscored_reason(not contacts.is_profiling_refused, scorings.is_stale) as reason
from clean.contacts
left join scores.current_scorings as scorings on contacts.list_name = scorings.list_name
anti join
    scores.scored_donors as scored
    on contacts.list_name = scored.list_name and contacts.donor_id = scored.donor_id
