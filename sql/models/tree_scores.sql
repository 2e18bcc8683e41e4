-- Each donor's ID3 score: the rate of high earners at the node that they reach. Traversal stops at an internal node if
-- the donor has no value for its split column. Donors who refused profiling are excluded.
-- Grain: one row per list and donor.
with recursive split_columns as (
    select list(distinct column_name) as names from models.tree_nodes
),

donor_values as materialized (
    select
        facts.list_name,
        facts.donor_id,
        facts.column_name,
        facts.number,
        facts.category
    from clean.donor_facts as facts
    cross join split_columns
    where
        list_contains(split_columns.names, facts.column_name)
        and (facts.number is not null or facts.category is not null)
),

traversal as (
    select
        list_name,
        donor_id,
        0 as node_id
    from clean.donors
    where not is_profiling_refused
    union all
    select
        traversal.list_name,
        traversal.donor_id,
        -- The tree was fitted on float32 values.
        if(
            coalesce(
                donor_values.number::float <= nodes.threshold, list_contains(nodes.categories, donor_values.category)
            ),
            nodes.left_id,
            nodes.right_id
        ) as node_id
    from traversal
    inner join models.tree_nodes as nodes on traversal.node_id = nodes.node_id
    inner join donor_values
        on
            traversal.list_name = donor_values.list_name and traversal.donor_id = donor_values.donor_id
            and nodes.column_name = donor_values.column_name
),

-- Nodes are numbered breadth-first, so the highest node_id is the deepest.
final_nodes as (
    select
        list_name,
        donor_id,
        max(node_id) as node_id
    from traversal
    group by list_name, donor_id
)

select
    final_nodes.list_name,
    final_nodes.donor_id,
    tree.share as score,
    tree.node_id,
    tree.is_leaf,
    tree.rule
from final_nodes
inner join models.tree on final_nodes.node_id = tree.node_id
