-- Returns the house number and next word of the normalized address `building`, or its PO box. A house name before the
-- street or a village after it does not change the key, so addresses that could match have equal keys.
create or replace macro outreach.address_blocking_key(building) as
coalesce(nullif(regexp_extract(building, 'po box \d+|\d[^ ]* [^ ]+'), ''), building);
