-- The $max_values values with the most recommended letters, for each of the headers $first, $second and $third. Raw
-- cells are counted first, so that only distinct ones are looked up. Most donors are eligible but not recommended, so
-- only the exceptions are joined.
-- Grain: one row per column and value.
with cells as (
    select
        _line as line,
        columns(lambda header: header = $first)::varchar as first_cell,
        if($second is null, null, columns(lambda header: header = coalesce($second, $first))::varchar) as second_cell,
        if($third is null, null, columns(lambda header: header = coalesce($third, $first))::varchar) as third_cell
    from $raw_table
),

exceptions as (
    select
        line,
        is_recommended
    from $eligibility
    where is_recommended or step != 'eligible'
    union all
    select
        line,
        false as is_recommended
    from staged.identities
    where source_id = $source_id and outcome = 'repeat'
),

cell_counts as (
    select
        case
            when grouping(cells.first_cell) = 0 then $first
            when grouping(cells.second_cell) = 0 then $second
            else $third
        end as header,
        coalesce(cells.first_cell, cells.second_cell, cells.third_cell, '') as text,
        count(exceptions.line) as letters,
        count(*) as households
    from cells
    left join exceptions on cells.line = exceptions.line
    where exceptions.is_recommended is not false
    group by grouping sets (cells.first_cell, cells.second_cell, cells.third_cell)
),

value_counts as (
    select
        mappings.column_name,
        if(mappings.kind = 'text', nullif(clean.trim_cell(cell_counts.text), ''), readings.category) as value,
        sum(cell_counts.letters) as letters,
        sum(cell_counts.letters) / sum(cell_counts.households) as share
    from cell_counts
    inner join staged.columns as mappings
        on mappings.source_id = $source_id and cell_counts.header = mappings.header
    left join staged.readings
        on
            readings.source_id = $source_id and mappings.header = readings.header
            and mappings.column_name = readings.column_name and cell_counts.text = readings.text
    group by all
)

select * from value_counts
where value is not null and letters > 0
qualify row_number() over (partition by column_name order by letters desc, value asc) <= $max_values
order by letters desc, value asc
