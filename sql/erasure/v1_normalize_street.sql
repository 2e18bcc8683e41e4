-- Frozen, digest version 1. A street address with standard abbreviations.
create or replace macro erasure.v1_normalize_street(address) as
array_to_string(list_transform(
    string_split(regexp_replace(
        erasure.v1_normalize_words(
            replace(regexp_replace(address, '(?i)^(#|no\b\.?|number\b) *(\d+\w? +\pL)', '\2'), '#', ' apt ')
        ),
        '(\d)([a-z])\b', '\1 \2', 'g'
    ), ' '),
    lambda word: case word
        when 'street' then 'st' when 'str' then 'st' when 'saint' then 'st' when 'road' then 'rd'
        when 'avenue' then 'ave' when 'av' then 'ave' when 'lane' then 'ln' when 'drive' then 'dr'
        when 'boulevard' then 'blvd' when 'court' then 'ct' when 'place' then 'pl' when 'circle' then 'cir'
        when 'terrace' then 'ter' when 'terr' then 'ter' when 'square' then 'sq' when 'crescent' then 'cres'
        when 'close' then 'cl' when 'gardens' then 'gdns' when 'highway' then 'hwy' when 'parkway' then 'pkwy'
        when 'trail' then 'trl' when 'route' then 'rte' when 'mount' then 'mt' when 'heights' then 'hts'
        when 'north' then 'n' when 'south' then 's' when 'east' then 'e' when 'west' then 'w'
        when 'northeast' then 'ne' when 'northwest' then 'nw' when 'southeast' then 'se' when 'southwest' then 'sw'
        when 'first' then '1st' when 'second' then '2nd' when 'third' then '3rd' when 'fourth' then '4th'
        when 'fifth' then '5th' when 'sixth' then '6th' when 'seventh' then '7th' when 'eighth' then '8th'
        when 'ninth' then '9th' when 'tenth' then '10th' when 'floor' then 'fl' when 'building' then 'bldg'
        when 'apartment' then 'apt' when 'flat' then 'apt' when 'unit' then 'apt' when 'suite' then 'apt'
        when 'ste' then 'apt' when 'room' then 'apt' when 'rm' then 'apt' when 'no' then 'apt'
        else word
    end
), ' ');
