-- Each campaign's letters as they were selected. The control group is only in outreach.members.
-- Grain: one row per campaign and household.
select * from outreach.build_letters(false)
