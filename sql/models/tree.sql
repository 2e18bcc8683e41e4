-- The ID3 tree, with the full rule that leads to each node. Order by reading_order for a pre-order traversal. Empty
-- after the population changes, until `almoner tree` is run again.
-- Grain: one row per node.
with recursive rules as (
    select
        node_id,
        condition as rule
    from models.tree_nodes
    where parent_id is null
    union all
    select
        child.node_id,
        if(child.depth = 1, '', rules.rule || ' and ') || child.condition as rule
    from rules
    inner join models.tree_nodes as child on rules.node_id = child.parent_id
)

select
    nodes.node_id,
    nodes.parent_id,
    nodes.depth,
    nodes.condition,
    nodes.people,
    nodes.high_earners,
    nodes.high_earners / nodes.people as share,
    share::float >= trees.cut as is_chosen,
    nodes.column_name is null as is_leaf,
    nodes.column_name,
    nodes.gain,
    rules.rule,
    nodes.reading_order
from models.tree_nodes as nodes
inner join rules on nodes.node_id = rules.node_id
cross join models.trees
inner join models.tree_population on trees.population_files = tree_population.population_files
