-- Returns `donor_id` in lower case, without leading zeros or the ~ suffix that distinguishes donors who shared it.
-- Splitting and trimming are slow, so they are done only for an id that has either.
create or replace macro outreach.normalize_id(donor_id) as
lower(case
    when starts_with(donor_id, '0') or contains(donor_id, '~') then ltrim(split_part(donor_id, '~', 1), '0')
    else donor_id
end);
