-- The number of letters that a campaign pays for: letter_count plus its seed addresses, which are a JSON array.
create or replace macro giving.count_billed_letters(letter_count, seed_addresses) as
letter_count + json_array_length(seed_addresses);
