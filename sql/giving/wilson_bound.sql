-- Returns a bound of the 95% Wilson interval of a rate: the lower if side is -1, and the upper if side is 1.
-- The constants are z squared over 2, z, z squared over 4, and z squared.
create or replace macro giving.wilson_bound(successes, trials, side) as
(successes + 1.920729e0 + side * 1.959964e0 * sqrt(successes::double * (trials - successes) / trials + 0.960365e0))
/ (trials + 3.841459e0);
