-- Frozen, digest version 2. The characters of one HTML entity. Null for an unknown name, a control character or a
-- number that is not a code point.
create or replace macro erasure.v2_decode_entity(entity) as
list_transform(
    [try_cast(replace(lower(regexp_extract(entity, '^&#(\d+|[xX][[:xdigit:]]+);', 1)), 'x', '0x') as integer)],
    lambda code: case
        when
            code in (9, 10, 13) or code between 32 and 126 or code between 160 and 55295
            or code between 57344 and 1114111
            then chr(code)
        else nullif(
            split_part(split_part(erasure.v2_get_entity_table(), coalesce('&#' || code || ';', entity), 2), '&', 1), ''
        )
    end
)[1];
