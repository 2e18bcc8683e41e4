"""The `tree` command."""

from collections.abc import Iterator
from typing import Any

import click

from scoring.analysis.stored_tree import StoredTree
from scoring.cli.group import main, open_workspace, print_lines
from scoring.cli.model_summaries import format_metrics
from scoring.formatting import format_list
from scoring.workspace import DEFAULT_DEPTH


@main.command("tree")
@click.option(
    "--splits",
    type=click.Choice(["median", "best"]),
    default="median",
    show_default=True,
    help="Split each column at its median, as the ID3 study does, or at the highest information gain.",
)
@click.option(
    "--max-depth",
    type=click.IntRange(0),
    default=DEFAULT_DEPTH,
    show_default=True,
    metavar="N",
    help="The maximum depth of the tree. 0 means no limit.",
)
@click.option(
    "--min-leaf", type=click.IntRange(1), metavar="N", help="The minimum rows in a leaf. [default: 0.1% of rows]"
)
@click.option("--columns", metavar="A,B,...", help="The columns to split on. [default: the scorecard's]")
@click.option("--with-protected", is_flag=True, help="Allow protected columns, such as race and sex.")
def fit_tree(max_depth: int, columns: str | None, **options: Any) -> None:
    """Fit an ID3 tree on the population, and print it as rules."""
    column_names = (columns or "").replace(",", " ").split()
    with open_workspace() as workspace:
        tree = workspace.tree(max_depth=max_depth or None, columns=column_names, **options)
    print_lines(*_format_rules(tree), "", *_format_tree_summary(tree))


def _format_rules(tree: StoredTree) -> Iterator[str]:
    for node in tree.nodes:
        line = f"{node['condition']}: {node['share']:.1%} of {node['people']:,}"
        if node["is_leaf"]:
            line += " -> high income" if node["is_chosen"] else " -> not high income"
        else:
            line += f"; {node['column_name']} gains {node['gain']:.4f} bits"
        yield "|  " * (node["depth"] - 1) + ("if " if node["depth"] else "") + line


def _format_tree_summary(tree: StoredTree) -> Iterator[str]:
    yield f"Percentages are of high earners; a leaf predicts high income from {tree.cut:.1%} up."
    columns = format_list(tree.columns)
    yield f"ID3 with {tree.splits} splits, on {columns}. Depth: {tree.depth}. Leaves: {tree.leaves:,}."
    if tree.protected_left_out:
        yield f"Left out as protected: {format_list(tree.protected_left_out)}."
    if tree.test is None:
        yield "The population is too small for a test set, so the tree is untested."
    else:
        yield format_metrics(tree.test)
        if tree.test["is_twin"]:
            yield "There is no held-out file, so those metrics are from a second tree, fitted to 80% of the rows."
    yield "The nodes are in models.tree, and each donor's prediction is in models.tree_scores."
