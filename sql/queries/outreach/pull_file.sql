-- The pull list for $members. It omits the reason, which the mail house does not need.
-- Grain: one row per letter to pull.
with affected_members as (
    select members.* from $members as members
    semi join $members as pulled
        on members.household_rank = pulled.household_rank and pulled.pulled_for is not null
)

select
    donor_id,
    outreach.sanitize_mail_field(columns(['addressee', 'address', 'city', 'state', 'postal_code'])),
    outreach.sanitize_mail_field($appeal_code) as appeal_code
from outreach.build_letters(false, 'affected_members')
order by postal_code, address, donor_id
