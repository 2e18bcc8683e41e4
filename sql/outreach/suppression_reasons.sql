-- The entries of suppression_reasons.toml: the step of each reason, whether it blocks contact or profiling, and
-- whether it is recorded until lifted.
-- Grain: one row per reason.
select * from $suppression_reasons
