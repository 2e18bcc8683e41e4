-- Apply the installed cleaning rules to the names and addresses that suppressions and campaigns have stored, so that
-- both sides of a match are cleaned alike. Rows that the rules leave unchanged are not written.
create or replace temp table stored_contacts as
select -- noqa: AM07
    'suppressions' as table_name,
    rowid as row_id,
    full_name,
    address,
    city,
    postal_code
from outreach.suppressions
union all by name
select
    'suppression_matches' as table_name,
    rowid as row_id,
    full_name,
    address,
    city,
    postal_code
from outreach.suppression_matches
union all by name
select
    'members' as table_name,
    members.rowid as row_id,
    members.full_name,
    members.title,
    members.first_name,
    members.address,
    members.city,
    members.state,
    members.postal_code,
    campaigns.list_name in (
        select sources.list_name from raw.sources
        inner join staged.columns on sources.source_id = columns.source_id
        where columns.column_name = 'postal_code' and columns.header ilike '%zip%'
    ) as is_zip
from outreach.members
inner join outreach.campaigns on members.campaign_id = campaigns.campaign_id;

create or replace temp table recleaned_contacts as
with cells as (
    select
        *,
        null::varchar as last_name,
        null::varchar as address_2,
        [full_name, title, first_name, state] as stored_name,
        [address, city, postal_code] as stored_address
    from stored_contacts
)

select
    *,
    stored_address is distinct from [address, city, postal_code] as is_address_changed
from clean.clean_contact_fields('cells')
where is_address_changed or stored_name is distinct from [full_name, title, first_name, state];

update outreach.suppressions
set full_name = contact.full_name, address = contact.address, city = contact.city, postal_code = contact.postal_code
from recleaned_contacts as contact
where contact.table_name = 'suppressions' and suppressions.rowid = contact.row_id;

update outreach.suppression_matches
set full_name = contact.full_name, address = contact.address, city = contact.city, postal_code = contact.postal_code
from recleaned_contacts as contact
where contact.table_name = 'suppression_matches' and suppression_matches.rowid = contact.row_id;

create or replace temp table recleaned_members as
with changed_addresses as (
    select
        0 as source_id,
        row_id as line,
        '' as marks,
        address,
        city,
        postal_code
    from recleaned_contacts
    where table_name = 'members' and is_address_changed
)

select
    contact.*,
    households.building,
    households.flat,
    households.household
from recleaned_contacts as contact
left join outreach.household_keys('changed_addresses') as households on contact.row_id = households.line
where contact.table_name = 'members';

update outreach.members
set
    full_name = contact.full_name, title = contact.title, first_name = contact.first_name, address = contact.address,
    city = contact.city, state = contact.state, postal_code = contact.postal_code,
    building = coalesce(contact.building, members.building), flat = coalesce(contact.flat, members.flat),
    household = coalesce(contact.household, members.household)
from recleaned_members as contact
where members.rowid = contact.row_id;

drop table stored_contacts;
drop table recleaned_contacts;
drop table recleaned_members
