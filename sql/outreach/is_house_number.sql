-- Returns true if `first_word`, the first word of an address, is a number that normalization leaves unchanged.
create or replace macro outreach.is_house_number(first_word) as
try_cast(first_word as ubigint) is not null;
