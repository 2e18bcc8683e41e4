-- Frozen, digest version 2. Text with its HTML entities decoded, however often the ampersand was encoded. An entity
-- needs its semicolon, so "Smith&notary" is unchanged. A no-break space becomes a space.
create or replace macro erasure.v2_decode_entities(cell) as
case
    when contains(cell, '&')
        then replace(array_to_string(list_transform(
            regexp_extract_all(regexp_replace(cell, '(?i)&(amp;|#0*38;|#x0*26;)+', '&', 'g'), '&#?\w+;|&|[^&]+'),
            lambda token: coalesce(case when token like '&%;' then erasure.v2_decode_entity(token) end, token)
        ), ''), chr(160), ' ')
    else cell
end;
