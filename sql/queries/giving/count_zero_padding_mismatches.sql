-- Counts the gifts of a list that match no donor only because of the format of their ids, as 42 for 00042.
with donors as (
    select donor_id from staged.apply_resolved_ids('staged.contacts')
    where list_name = $list_name
)

select count(*) as gift_count
from giving.gifts
anti join donors on gifts.donor_id = donors.donor_id
semi join donors as similar_ids
    on outreach.normalize_id(gifts.donor_id) = outreach.normalize_id(similar_ids.donor_id)
where gifts.list_name = $list_name
