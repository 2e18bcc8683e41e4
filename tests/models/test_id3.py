"""ID3 on arrays: the study's example, each stopping condition, and splits against a brute-force search."""

import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from scoring.models.id3 import fit_tree

NAN = float("nan")


def fit_table(table, **options):
    """Fit a tree on rows that each hold a label followed by the features."""
    table = np.array(table, np.float32)
    options.setdefault("is_category", [False] * (table.shape[1] - 1))
    return fit_tree(table[:, 1:], table[:, 0] == 1, **options)


def predict_rows(tree, *rows):
    return tree.predict(list(np.array(rows, np.float32).T)).tolist()


def convert_to_nested_tuples(tree, node_index=0):
    node = tree.nodes[node_index]
    if node.split is None:
        return node.positive_rate
    return (
        node.split.column,
        node.split.threshold,
        *(convert_to_nested_tuples(tree, child) for child in node.children),
    )


def test_reproduces_study_example():
    tree = fit_table(
        [(0, 20, 0), (0, 60, 2), (0, 40, 1), (1, 25, 1), (1, 35, 2), (1, 55, 1)], is_category=[False, True]
    )
    assert convert_to_nested_tuples(tree) == (0, 37.5, (0, 25, (0, 22.5, 0, 1), 1), (0, 55, (0, 47.5, 0, 1), 0))
    assert predict_rows(tree, (50, 1), (24, 0), (22.5, 0), (70, 2)) == [1, 1, 0, 0]


@pytest.mark.parametrize("splits", ["median", "best"])
@pytest.mark.parametrize(
    ("table", "options", "positive_rate"),
    [
        pytest.param([(1, 1), (1, 2)], {}, 1, id="pure"),
        pytest.param([(0, 5), (1, 5), (1, 5), (1, 5)], {}, 0.75, id="identical rows"),
        pytest.param([(0, NAN), (1, NAN)], {}, 0.5, id="all missing"),
        pytest.param([(0, 1), (1, 2)], {"max_depth": 0}, 0.5, id="depth"),
        pytest.param([(0, 1), (0, 1), (0, 1), (1, 2)], {"min_leaf": 2}, 0.25, id="leaf size"),
    ],
)
def test_stopping_condition_yields_leaf(table, options, positive_rate, splits):
    assert convert_to_nested_tuples(fit_table(table, splits=splits, **options)) == positive_rate


def test_median_split_with_empty_side_is_rejected():
    table = [(0, 0), (1, 1), (1, 1), (1, 1)]
    assert convert_to_nested_tuples(fit_table(table)) == 0.75
    assert convert_to_nested_tuples(fit_table(table, splits="best")) == (0, 0.5, 0, 1)


def test_depth_can_exceed_recursion_limit():
    ages = np.arange(sys.getrecursionlimit() + 200)
    tree = fit_table(np.column_stack([ages % 2, ages]), splits="best")
    assert predict_rows(tree, *ages[:, None]) == (ages % 2).tolist()
    assert all(any(tree.nodes[child].split is None for child in node.children) for node in tree.nodes if node.split)


def test_zero_gain_split_allows_fitting_xor():
    tree = fit_table([(0, 0, 0), (1, 0, 1), (1, 1, 0), (0, 1, 1)])
    assert predict_rows(tree, (0, 0), (0, 1), (1, 0), (1, 1)) == [0, 1, 1, 0]


def test_missing_values_sort_first():
    tree = fit_table([(1, NAN), (1, NAN), (0, -3), (0, 4)])
    assert predict_rows(tree, [NAN], [-1e30], [4]) == [1, 0, 0]


def test_threshold_separates_adjacent_floats():
    low = np.nextafter(np.float32(1), np.float32(2))
    high = np.nextafter(low, np.float32(2))
    assert predict_rows(fit_table([(0, low), (1, high)]), [low], [high]) == [0, 1]


@pytest.mark.parametrize("majority", [0, 1])
def test_unseen_category_follows_majority_branch(majority):
    tree = fit_table([(majority, 0), (1 - majority, 1), (majority, 2)], is_category=[True], splits="best")
    assert predict_rows(tree, [1], [7], [NAN]) == [1 - majority, majority, majority]


def test_empty_input_raises_value_error():
    with pytest.raises(ValueError, match="at least one row"):
        fit_tree(np.empty((0, 1), np.float32), np.empty(0, bool), is_category=[False])


def compute_gain(labels, is_left):
    def compute_total_entropy(group):
        return len(group) * entropy([group.sum(), (~group).sum()], base=2)

    return (
        compute_total_entropy(labels) - compute_total_entropy(labels[is_left]) - compute_total_entropy(labels[~is_left])
    ) / len(labels)


def enumerate_splits(column, is_category, splits):
    column = np.nan_to_num(column, nan=-100)
    values = np.unique(column)
    if splits == "median":
        sides = [column <= np.median(column)]
    elif is_category:
        sides = [np.isin(column, group) for size in range(1, len(values)) for group in combinations(values, size)]
    else:
        sides = [column <= value for value in values]
    return [side for side in sides if not side.all()]


cells = st.sampled_from([NAN, 0, 1, 2, 3])
tables = st.lists(st.tuples(st.integers(0, 1), cells, cells, st.integers(-9, 9)), min_size=1, max_size=16)


@settings(max_examples=40)
@given(tables, st.sampled_from(["median", "best"]))
def test_every_split_matches_brute_force_search(table, splits):
    is_category = [True, False, False]
    tree = fit_table(table, is_category=is_category, splits=splits)
    pending = [(0, np.array(table, np.float32))]
    for node_index, node_rows in pending:
        node, labels, columns = tree.nodes[node_index], node_rows[:, 0] == 1, node_rows[:, 1:].T
        assert (node.row_count, node.positive_count) == (len(labels), labels.sum())
        sides = [side for pair in zip(columns, is_category, strict=True) for side in enumerate_splits(*pair, splits)]
        if node.split is None:
            assert not sides or node.positive_rate in (0, 1)
            continue
        is_left = node.split.compute_left_mask(columns[node.split.column])
        assert node.split.gain == pytest.approx(max(compute_gain(labels, side) for side in sides), abs=1e-9)
        assert node.split.gain == pytest.approx(compute_gain(labels, is_left), abs=1e-9)
        pending += zip(node.children, (node_rows[is_left], node_rows[~is_left]), strict=True)


@settings(max_examples=40)
@given(tables, st.sampled_from(["median", "best"]), st.integers(1, 3), st.integers(1, 4))
def test_tree_respects_max_depth_and_min_leaf(table, splits, max_depth, min_leaf):
    tree = fit_table(table, is_category=[True, False, False], splits=splits, max_depth=max_depth, min_leaf=min_leaf)
    depths = {0: 0}
    for node_index, node in enumerate(tree.nodes):
        depths |= dict.fromkeys(node.children, depths[node_index] + 1)
    assert max(depths.values()) <= max_depth
    assert all(node.row_count >= min_leaf for node in tree.nodes[1:])
