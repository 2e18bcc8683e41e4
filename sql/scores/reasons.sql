-- Each column's contribution to a donor's log-odds: its own points and half of those of each pair that it is in. With
-- models.base_points they sum exactly to the log-odds of the score, on either basis. A list whose scores are stale has
-- no rows.
-- Grain: one row per list, scored donor and column of the model.
with donors as (
    select
        list_name,
        donor_id,
        model_id,
        list_sort(list(struct_pack(position, bin, number, category))) as cells
    from scores.donor_bins
    group by all
),

cells as (
    select
        * exclude (cells),
        list_transform(cells, lambda cell: cell['bin']) as bins,
        unnest(cells, recursive := true) -- noqa: AL03
    from donors
),

terms as (
    select
        model_id,
        column_name,
        bin,
        column_name as partner_name,
        0 as partner_bin,
        points
    from models.bins
    union all
    select
        model_id,
        column_x,
        bin_x,
        column_y,
        bin_y,
        points / 2 as points
    from models.pairs
    union all
    select
        model_id,
        column_y,
        bin_y,
        column_x,
        bin_x,
        points / 2 as points
    from models.pairs
),

indexed_terms as (
    select
        terms.*,
        own.position,
        partner.position as partner_position,
        row_number() over (
            partition by terms.model_id, own.position, terms.bin order by partner.position, terms.partner_bin
        )::integer as term_index
    from terms
    inner join models.features as own on terms.model_id = own.model_id and terms.column_name = own.column_name
    inner join models.features as partner
        on terms.model_id = partner.model_id and terms.partner_name = partner.column_name
    semi join scores.current_scorings as scorings
        on terms.model_id in (scorings.model_id, scorings.results_model_id)
),

-- For each bin, its row of every points table that includes its column, concatenated, with the index where each row
-- starts. Indexing into this list is seven times as fast as joining each table and summing.
bin_points as (
    select
        model_id,
        column_name,
        position,
        bin,
        list(points order by term_index) as points,
        list(struct_pack(term_index, partner_position) order by term_index) filter (where partner_bin = 0) as starts
    from indexed_terms
    group by all
)

select
    cells.list_name,
    cells.donor_id,
    bin_points.column_name,
    list_sum(list_select(bin_points.points, list_transform(
        bin_points.starts,
        lambda start: start['term_index']
        + if(start['partner_position'] = cells.position, 0, cells.bins[start['partner_position'] + 1])
    ))) as contribution,
    cells.number,
    cells.category,
    cells.model_id
from cells
inner join bin_points
    on cells.model_id = bin_points.model_id and cells.position = bin_points.position and cells.bin = bin_points.bin
