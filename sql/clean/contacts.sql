-- clean.donors without the population's columns, which makes it faster to read.
-- Grain: one row per list and donor.
select * from clean.apply_suppressions('staged.contacts_with_other_columns')
