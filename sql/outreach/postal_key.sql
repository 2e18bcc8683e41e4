-- Returns the first five digits of a ZIP, or any other `postal_code` in upper case without spaces. Leading zeros are
-- restored for every state, because one side of a match may have no state by which to repair its code.
create or replace macro outreach.postal_key(postal_code) as
case
    when strlen(postal_code) = 5 then upper(postal_code)
    when regexp_full_match(postal_code, '\d{5}[- ]?\d{4}') then postal_code[:5]
    when regexp_full_match(postal_code, '\d{4}|[1-9]\d{3}-?\d{4}') then '0' || postal_code[:4]
    when regexp_full_match(postal_code, '[5-9]\d\d(-?\d{4})?') then '00' || postal_code[:3]
    else upper(replace(postal_code, ' ', ''))
end;
