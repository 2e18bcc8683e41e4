-- The mail file for $members: the letters in postal order, then the seed addresses, which have the lowest asks. It has
-- no scores, ranks or donor attributes.
-- Grain: one row per letter.
with seeds as (
    select
        unnest(from_json(
            seed_addresses,
            '[{"name": "text", "address": "text", "city": "text", "state": "text", "postal_code": "text"}]'
        )) as seed,
        unnest(range(1, json_array_length(seed_addresses)::int + 1)) as seed_number
    from outreach.campaigns
    where campaign = $campaign
),

min_asks as (select min(columns('^ask')) from $members),

recipients as (
    select
        0 as seed_number,
        donor_id,
        addressee,
        greeting,
        address,
        city,
        state,
        postal_code,
        ask_low,
        ask,
        ask_high
    from outreach.build_letters(true, $members)
    union all
    select
        seed_number,
        'SEED-' || seed_number as donor_id,
        seed['name'] as addressee,
        'Dear ' || seed['name'] as greeting,
        seed['address'] as address,
        seed['city'] as city,
        seed['state'] as state,
        seed['postal_code'] as postal_code,
        min_asks.*
    from seeds
    cross join min_asks
)

select
    donor_id,
    outreach.sanitize_mail_field(columns(* exclude (seed_number, donor_id, ask_low, ask, ask_high))),
    outreach.sanitize_mail_field($appeal_code) as appeal_code,
    replace(printf('%.2f', columns('^ask')), '.00', '')
from recipients
order by seed_number, postal_code, address, donor_id
