-- Whether a donor is selected for a mailing that has no limit: they must be eligible, and have a positive
-- expected_net or, if that is null, a score of at least `threshold`.
create or replace macro outreach.is_recommended(score, threshold, is_eligible, expected_net := null) as
is_eligible and coalesce(expected_net > 0, score >= threshold);
