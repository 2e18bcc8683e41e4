-- Returns true if the normalized addresses `suppressed_key` and `donor_key` are equal or, if the suppression
-- `has_name`, the words of either contain those of the other.
create or replace macro outreach.street_keys_match(suppressed_key, donor_key, has_name) as
suppressed_key = donor_key
or has_name and (
    contains(' ' || donor_key || ' ', ' ' || suppressed_key || ' ')
    or contains(' ' || suppressed_key || ' ', ' ' || donor_key || ' ')
);
