-- The current donors of each list, cleaned, with the population's columns where the list has them. Unmapped columns are
-- in other_columns.
-- Grain: one row per list and donor.
select * from clean.apply_suppressions('staged.donors')
