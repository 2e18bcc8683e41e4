"""Fitting, evaluating and storing the population's ID3 tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

import numpy as np

from scoring.analysis.tree_nodes import build_node_rows
from scoring.errors import AlmonerError
from scoring.formatting import format_list, format_suggestion
from scoring.lists.column import Column
from scoring.lists.population import load_population_columns
from scoring.models.id3 import Splits, Tree, fit_tree
from scoring.models.metrics import compute_metrics, find_best_threshold
from scoring.models.sample import Sample
from scoring.models.spec import Feature
from scoring.storage import Row, Run

# The default min_leaf, as a fraction of the population.
DEFAULT_LEAF_FRACTION = 0.001


@dataclass(frozen=True)
class TreeOptions:
    splits: Splits
    max_depth: int | None
    min_leaf: int | None

    def __post_init__(self) -> None:
        if self.splits not in get_args(Splits):
            raise AlmonerError(f'--splits must be median or best; got "{self.splits}".')
        for option, limit in (("--max-depth", self.max_depth), ("--min-leaf", self.min_leaf)):
            if limit is not None and not 1 <= limit < 2**31:
                raise AlmonerError(f"{option} must be from 1 to 2,147,483,647; got {limit}.")


def select_tree_columns(run: Run, usable: list[Column], names: Sequence[str] | None) -> list[Column]:
    """Return the columns in `names`, or all `usable` ones. The order is preserved: tied splits go to the first."""
    if not names:
        return usable
    allowed = {column.name: column for column in usable}
    protected = {column.name for column in load_population_columns(run.db) if column.is_protected}
    for name in names:
        if name in protected - allowed.keys() - {*run.settings.model.leave_out}:
            raise AlmonerError(f'"{name}" is protected. To split on it, add --with-protected.')
        if name not in allowed:
            hint = format_suggestion(name, allowed) or f" Available columns: {format_list(allowed)}."
            raise AlmonerError(f'--columns: the tree cannot split on "{name}".{hint}')
    return [allowed[name] for name in dict.fromkeys(names)]


def fit_and_store_tree(
    run: Run,
    options: TreeOptions,
    features: Sequence[Feature],
    population: Sample,
    train_test_split: tuple[Sample, Sample] | None,
) -> None:
    """Fit the tree on the whole `population`, which the insight views also describe, and store it.

    If the test rows of `train_test_split` are part of the population, the metrics are those of a second tree
    (`is_twin`) fitted on the training rows only.
    """
    db, beta = run.db, run.settings.model.beta
    min_leaf = options.min_leaf or max(int(DEFAULT_LEAF_FRACTION * len(population.labels)), 1)
    is_category = [feature.vocabulary is not None for feature in features]
    fit_with_options = partial(
        fit_tree, is_category=is_category, splits=options.splits, max_depth=options.max_depth, min_leaf=min_leaf
    )

    def fit_tree_and_threshold(sample: Sample) -> tuple[Tree, float]:
        tree = fit_with_options(sample.rows, sample.labels)
        return tree, find_best_threshold(sample.labels, tree.predict(list(sample.rows.T)), beta)

    run.progress("Growing the tree", None)
    tree, threshold = fit_tree_and_threshold(population)
    metrics: Row | None = None
    if train_test_split:
        train, test = train_test_split
        is_twin = len(train.labels) < len(population.labels)
        evaluated_tree, test_threshold = fit_tree_and_threshold(train) if is_twin else (tree, threshold)
        metrics = {"people": len(test.labels), "beta": beta, "cut": test_threshold, "is_twin": is_twin}
        metrics |= compute_metrics(test.labels, evaluated_tree.predict(list(test.rows.T)), test_threshold, beta)

    db.execute("delete from models.trees")
    db.execute("delete from models.tree_nodes")
    tree_row = {"splits": options.splits, "max_depth": options.max_depth, "min_leaf": min_leaf, "cut": threshold}
    names = [feature.name for feature in features]
    population_row = db.fetch_row("from models.tree_population")
    db.insert_rows("models.trees", [tree_row | population_row], run_id=run.run_id, columns=names, test=metrics)
    has_missing = [bool(np.isnan(column).any()) for column in population.rows.T]
    db.insert_rows("models.tree_nodes", list(build_node_rows(tree, features, has_missing)))
