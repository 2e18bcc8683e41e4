"""Loading the stored ID3 tree, for the command line and the report."""

from dataclasses import dataclass

import msgspec

from scoring.lists.population import load_population_columns
from scoring.storage import Database, Row


@dataclass(frozen=True)
class StoredTree:
    splits: str
    min_leaf: int
    columns: list[str]
    protected_used: list[str]
    protected_left_out: list[str]
    cut: float
    test: Row | None
    """Test metrics, named as in models.leaderboard. None if the population is too small for a test set."""
    nodes: list[Row]
    """The rows of models.tree, in pre-order."""

    @property
    def depth(self) -> int:
        return int(max(node["depth"] for node in self.nodes))

    @property
    def leaves(self) -> int:
        return sum(node["is_leaf"] for node in self.nodes)


class _TreeRecord(msgspec.Struct, frozen=True):
    """The row of models.trees."""

    splits: str
    min_leaf: int
    columns: list[str]
    cut: float
    test: str | None


def load_tree(db: Database) -> StoredTree | None:
    """Return the stored tree, or None if none was fitted on the current population."""
    nodes = db.fetch_rows("select * exclude (rule) from models.tree order by reading_order")
    if not nodes:
        return None
    tree = db.fetch_one(_TreeRecord, "from models.trees")
    protected = [column.name for column in load_population_columns(db) if column.is_protected]
    return StoredTree(
        splits=tree.splits,
        min_leaf=tree.min_leaf,
        columns=tree.columns,
        protected_used=[name for name in protected if name in tree.columns],
        protected_left_out=[name for name in protected if name not in tree.columns],
        cut=tree.cut,
        test=msgspec.json.decode(tree.test or "null"),
        nodes=nodes,
    )
