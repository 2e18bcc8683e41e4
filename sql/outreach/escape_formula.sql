-- Prefixes `cell` with an apostrophe if a spreadsheet would evaluate it as a formula. A number such as -25.00 is
-- unchanged.
create or replace macro outreach.escape_formula(cell) as
case
    when regexp_matches(cell, '^(\s*[-=+@]|[\t\r])') and not regexp_full_match(cell, '[-+]?[\d,.]*') then '''' || cell
    else cell
end;
