-- The lines of a partition that match an erasure.
select line from erasure.find_erased_lines('staged.contacts', $secret)
