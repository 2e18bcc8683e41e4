-- Frozen, digest version 1. A postal code with a ZIP's leading zeros restored.
create or replace macro erasure.v1_pad_zip(code, state, is_zip) as
case
    when strlen(code) in (5, 10) then code
    when
        regexp_full_match(code, '\d{3,4}(-\d{4})?') and coalesce(upper(state) in (
            'CT', 'MA', 'ME', 'NH', 'NJ', 'PR', 'RI', 'VI', 'VT', 'AE', 'CONNECTICUT', 'MASSACHUSETTS', 'MAINE',
            'NEW HAMPSHIRE', 'NEW JERSEY', 'PUERTO RICO', 'RHODE ISLAND', 'VERMONT'
        ), is_zip)
        then lpad(code, if(code like '%-%', 10, 5), '0')
    else code
end;
