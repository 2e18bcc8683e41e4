-- The lines of $source_id in each building that a donor joined ($changed_lines) or left ($previous_rows), if any donor
-- in that building has no postal code and so may infer one from the others.
with households as not materialized (
    select * from staged.kept_homes
    where source_id = $source_id
),

changed_buildings as (
    select building from $previous_rows
    union
    select households.building from households
    semi join $changed_lines as changed on households.line = changed.line
),

buildings_missing_code as (
    select households.building from households
    semi join changed_buildings on households.building = changed_buildings.building
    where households.lacks_code
)

select households.line from households
semi join buildings_missing_code on households.building = buildings_missing_code.building
