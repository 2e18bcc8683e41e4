-- Returns `address` in its canonical spelling: "12A North Oak Street, #2" is "12 a n oak st apt 2".
create or replace macro outreach.normalize_street(address) as
array_to_string(list_transform(
    string_split(regexp_replace(
        clean.normalize_words(
            replace(regexp_replace(address, '(?i)^(#|no\b\.?|number\b) *(\d+\w? +\pL)', '\2'), '#', ' apt ')
        ),
        '(\d)([a-z])\b', '\1 \2', 'g'
    ), ' '),
    lambda word: coalesce($street_abbreviations(word), case when word in ($unit_designators) then 'apt' else word end)
), ' ');
