-- The recommended donors of $eligibility in rank order, for the email's attachment.
-- Grain: one row per donor.
select
    contacts.donor_id,
    contacts.full_name,
    contacts.address,
    contacts.city,
    contacts.state,
    contacts.postal_code
from $eligibility as donors
inner join clean.contacts on donors.line = contacts.line
where donors.is_recommended and contacts.list_name = $list_name
order by donors.priority desc, donors.donor_id asc
