-- The lines of $identities that belong to erased people.
select line from erasure.find_erased_lines($identities, $secret)
