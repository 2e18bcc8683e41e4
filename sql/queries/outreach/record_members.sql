-- Inserts a snapshot of the donors of $eligibility who are in $households and may be contacted.
-- Grain: one row per donor.
insert into outreach.members by name
with contactable as materialized (
    select
        selected.household,
        selected.household_rank,
        selected.is_control,
        donors.score,
        donors.expected_gift,
        donors.source_id,
        donors.line
    from $eligibility as donors
    inner join $households as selected on donors.household = selected.household
    where donors.may_be_contacted
)

select
    $campaign_id as campaign_id,
    contactable.* exclude (source_id, line),
    contacts.donor_id,
    contacts.full_name,
    contacts.title,
    contacts.first_name,
    contacts.address,
    contacts.city,
    contacts.state,
    contacts.postal_code,
    homes.building,
    homes.flat
from staged.cleaned_contacts_at_lines('contactable') as contacts
inner join contactable on contacts.line = contactable.line
inner join staged.homes on contactable.source_id = homes.source_id and contactable.line = homes.line
