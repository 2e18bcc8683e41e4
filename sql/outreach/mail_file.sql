-- Each campaign's letters as an export would write them today, without anyone suppressed since the selection.
-- Grain: one row per campaign and household.
select * from outreach.build_letters(true)
