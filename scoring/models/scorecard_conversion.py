"""Converting depth-2 trees to a scorecard. A leaf depends on at most two columns, so the conversion is exact."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xgboost

from scoring.models.lookup import Binner
from scoring.models.scorecard import Points, Scorecard
from scoring.models.spec import Feature, Floats, Labels

Tree = dict[str, Any]


def convert_to_scorecard(booster: xgboost.Booster, features: Sequence[Feature], rows: Floats) -> Scorecard:
    """Return the scorecard that equals `booster`. The training `rows` only center the points, and affect no score."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    trees = learner["gradient_booster"]["model"]["trees"]
    [base_rate] = json.loads(learner["learner_model_param"]["base_score"])
    edges = [_collect_bin_edges(trees, column, feature) for column, feature in enumerate(features)]

    base = float(np.log(base_rate / (1 - base_rate)))
    points = [np.zeros(len(column_edges) + 2) for column_edges in edges]
    pairs: dict[tuple[int, int], Points] = {}
    for tree in trees:
        for bin_masks, value in _iterate_leaves(tree, 0, {}, edges):
            match sorted(bin_masks):
                case []:
                    base += value
                case [x]:
                    points[x] += value * bin_masks[x]
                case [x, y]:
                    pairs[x, y] = pairs.get((x, y), 0) + value * np.outer(bin_masks[x], bin_masks[y])
                case _:
                    raise ValueError(f"A scorecard allows at most 2 columns per leaf; got {len(bin_masks)}.")

    bin_fractions = [
        np.bincount(Binner(column_edges).search_bins(column), minlength=len(column_edges) + 2) / len(rows)
        for column_edges, column in zip(edges, rows.T, strict=True)
    ]
    return center_scorecard(Scorecard(base, edges, points, dict(sorted(pairs.items()))), bin_fractions)


def _collect_bin_edges(trees: list[Tree], column: int, feature: Feature) -> Floats:
    if feature.vocabulary is not None:
        return np.arange(1, len(feature.vocabulary), dtype=np.float32)
    splits = [
        tree["split_conditions"][node]
        for tree in trees
        for node, split_column in enumerate(tree["split_indices"])
        if split_column == column and tree["left_children"][node] != -1
    ]
    return np.unique(np.array(splits, np.float32))


def _iterate_leaves(
    tree: Tree, node: int, bin_masks: dict[int, Labels], edges: list[Floats]
) -> Iterator[tuple[dict[int, Labels], float]]:
    """Yield, for each leaf below `node`, the mask of each column's bins that reach it, and its value."""
    if tree["left_children"][node] == -1:
        yield bin_masks, tree["split_conditions"][node]
        return
    column = tree["split_indices"][node]
    lower_bounds = np.append(np.float32("-inf"), edges[column])
    if node in tree["categories_nodes"]:
        index = tree["categories_nodes"].index(node)
        start = tree["categories_segments"][index]
        right_categories = tree["categories"][start : start + tree["categories_sizes"][index]]
        is_left = ~np.isin(np.arange(len(lower_bounds)), right_categories)
    else:
        is_left = lower_bounds < np.float32(tree["split_conditions"][node])
    is_left = np.append(is_left, bool(tree["default_left"][node]))
    for side, bins in (("left_children", is_left), ("right_children", ~is_left)):
        yield from _iterate_leaves(
            tree, tree[side][node], bin_masks | {column: bins & bin_masks.get(column, True)}, edges
        )


def center_scorecard(scorecard: Scorecard, bin_fractions: list[Points]) -> Scorecard:
    """Move each pair's row and column means into its columns' points, and their means into the base.

    A column's points plus half of its pairs' are then its Shapley value against the training rows, with
    the columns taken as independent.
    """
    points, pairs = [column_points.copy() for column_points in scorecard.points], {}
    for (x, y), table in scorecard.pairs.items():
        x_means = table @ bin_fractions[y]
        y_means = bin_fractions[x] @ (table - x_means[:, None])
        pairs[x, y] = table - x_means[:, None] - y_means
        points[x] += x_means
        points[y] += y_means
    means = [float(column_points @ fractions) for column_points, fractions in zip(points, bin_fractions, strict=True)]
    centered_points = [column_points - mean for column_points, mean in zip(points, means, strict=True)]
    return Scorecard(scorecard.base + sum(means), scorecard.edges, centered_points, pairs)
