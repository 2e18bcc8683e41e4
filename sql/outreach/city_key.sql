-- Returns `city` in lower case and without periods.
create or replace macro outreach.city_key(city) as
lower(replace(city, '.', ''));
