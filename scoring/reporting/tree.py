"""The ID3 tree as nested branches, for reports/models/tree.html.j2."""

from dataclasses import dataclass, field

from scoring.analysis.stored_tree import StoredTree, load_tree
from scoring.storage import Database, Row

# More levels than this would not fit across a page.
MAX_DRAWN_DEPTH = 4


@dataclass(frozen=True)
class Branch:
    node: Row
    """Its row of models.tree."""
    children: list[Branch] = field(default_factory=list)


@dataclass(frozen=True)
class TreeDrawing:
    stored: StoredTree
    root: Branch
    drawn_depth: int


def build_tree_drawing(db: Database) -> TreeDrawing | None:
    """Return None if no tree is stored for the current population."""
    tree = load_tree(db)
    if tree is None:
        return None
    root, *descendants = (Branch(node) for node in tree.nodes if node["depth"] <= MAX_DRAWN_DEPTH)
    branches = {branch.node["node_id"]: branch for branch in (root, *descendants)}
    for branch in descendants:
        branches[branch.node["parent_id"]].children.append(branch)
    return TreeDrawing(tree, root, min(tree.depth, MAX_DRAWN_DEPTH))
