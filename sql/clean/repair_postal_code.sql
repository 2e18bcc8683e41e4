-- Returns `code` without the decimal part of a float, and with nine digits formatted as ZIP+4. Leading zeros that a
-- spreadsheet dropped are restored if the ZIPs of `state` have them, or if `state` is null and `is_zip` is true. No ZIP
-- is below 00500.
create or replace macro clean.repair_postal_code(code, state, is_zip) as
case
    when strlen(code) in (5, 10) and not contains(code, '.') then code
    when regexp_full_match(code, '\d{9}(\.00?)?') then regexp_replace(code, '(\d{5})(\d{4}).*', '\1-\2')
    when
        regexp_full_match(code, '(\d{3,4}(-\d{4})?|[1-9]\d{7}|[5-9]\d{6})(\.00?)?') and coalesce(upper(state) in (
            'CT', 'MA', 'ME', 'NH', 'NJ', 'PR', 'RI', 'VI', 'VT', 'AE', 'CONNECTICUT', 'MASSACHUSETTS', 'MAINE',
            'NEW HAMPSHIRE', 'NEW JERSEY', 'PUERTO RICO', 'RHODE ISLAND', 'VERMONT'
        ), is_zip)
        then rtrim(regexp_replace('00' || code, '^0?(\d{5})-?(\d{4})?(\.00?)?$', '\1-\2'), '-')
    else regexp_replace(code, '^(\d+)\.00?$', '\1')
end;
