"""The scorecard against XGBoost's own predictor."""

import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import fbeta_score

from scoring.models.boosting import build_dmatrix, fit_booster
from scoring.models.lookup import Binner
from scoring.models.metrics import find_best_threshold
from scoring.models.scorecard_conversion import convert_to_scorecard
from scoring.models.spec import Feature
from scoring.storage import Database
from scoring.training.dataset import read_sample
from scoring.training.registry import load_model
from scoring.training.scorecard_storage import load_scorecard

floats = st.floats(width=32, allow_nan=False, allow_infinity=False)


def build_edge_case_rows(booster, features, rng, row_count):
    """Return rows of split thresholds, their adjacent floats, every category, extreme values and NaN."""
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    columns = []
    for index, feature in enumerate(features):
        if feature.vocabulary:
            values = np.arange(len(feature.vocabulary))
        else:
            splits = np.float32(
                [
                    threshold
                    for tree in trees
                    for threshold, split_column in zip(tree["split_conditions"], tree["split_indices"], strict=True)
                    if split_column == index
                ]
            )
            adjacent = [np.nextafter(splits, np.float32(end)) for end in (-np.inf, np.inf)]
            values = np.unique(np.concatenate([splits, *adjacent, [0, -0.0, -1e30, 1e30]]))
        values = np.append(values, [np.nan] * (len(values) // 8 + 1))
        columns.append(rng.permutation(np.resize(values, max(row_count, len(values))))[:row_count])
    return np.column_stack(columns).astype(np.float32)


def test_stored_census_scorecard_matches_xgboost(demo_workspace):
    with Database(demo_workspace.path / "published" / "latest.duckdb", read_only=True) as db:
        model = load_model(db, demo_workspace.status()["model"]["model_id"])
        scorecard = load_scorecard(db, model.model_id, model.features)
        train = read_sample(db, "clean.census", model.features)
    booster = fit_booster(train.rows, train.labels, model.features, model.settings["trees"], model.recipe.seed)
    inputs = np.vstack([train.rows, build_edge_case_rows(booster, model.features, np.random.default_rng(0), 100_000)])
    expected = booster.predict(build_dmatrix(inputs, model.features))
    np.testing.assert_allclose(scorecard.predict(list(inputs.T)), expected, atol=1e-5, rtol=0)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**31),
    categories=st.lists(st.sampled_from([0, 0, 1, 2, 7, 70]), min_size=1, max_size=5),
    scale=st.sampled_from([1e-6, 1, 1e7]),
    missing_fraction=st.sampled_from([0, 0.3]),
    tree_count=st.integers(1, 60),
)
def test_depth_two_trees_convert_exactly(seed, categories, scale, missing_fraction, tree_count):
    rng = np.random.default_rng(seed)
    features = [Feature(f"c{index}", tuple(map(str, range(size))) or None) for index, size in enumerate(categories)]
    columns = [rng.integers(0, size, 400) if size else rng.normal(0, 3, 400) for size in categories]
    labels = np.sin(columns[0]) * np.cos(columns[-1]) + rng.normal(0, 0.5, 400) > 0
    rows = np.column_stack(
        [column if size else column * scale for column, size in zip(columns, categories, strict=True)]
    )
    rows = np.where(rng.random(rows.shape) < missing_fraction, np.nan, rows).astype(np.float32)
    booster = fit_booster(rows, labels, features, tree_count, 0)
    inputs = np.vstack([rows, build_edge_case_rows(booster, features, rng, 2000)])
    np.testing.assert_allclose(
        convert_to_scorecard(booster, features, rows).predict(list(inputs.T)),
        booster.predict(build_dmatrix(inputs, features)),
        atol=1e-5,
    )


@given(edges=st.sets(floats, max_size=20), values=st.lists(st.floats(width=32), max_size=20))
def test_binner_matches_edge_count(edges, values):
    inputs = np.float32([*values, *edges])
    expected = [
        len(edges) + 1 if math.isnan(value) else sum(edge <= value for edge in edges) for value in inputs.tolist()
    ]
    assert Binner(np.float32(sorted(edges)))(inputs).tolist() == expected


@settings(max_examples=25)
@given(
    labelled_scores=st.lists(st.tuples(st.booleans(), st.integers(0, 8)), min_size=1, max_size=30),
    beta=st.sampled_from([0.5, 1, 2]),
)
def test_best_threshold_maximizes_f_beta(labelled_scores, beta):
    labels = np.array([True, *(label for label, _ in labelled_scores)])
    scores = np.float32([4, *(score for _, score in labelled_scores)]) / 8
    best = max(fbeta_score(labels, scores >= threshold, beta=beta) for threshold in set(scores))
    assert fbeta_score(labels, scores >= find_best_threshold(labels, scores, beta), beta=beta) == pytest.approx(best)


def test_points_are_shapley_values():
    """A Shapley value is a column's mean marginal contribution to the expected log-odds, over all column orders."""
    rng = np.random.default_rng(1)
    features = [Feature(name, tuple("abc")) for name in "xyz"]
    rows = rng.choice(3, (600, 3), p=[0.6, 0.3, 0.1]).astype(np.float32)
    labels = rows[:, 0] * rows[:, 1] - rows[:, 2] + rng.normal(0, 1, 600) > 0
    booster = fit_booster(rows, labels, features, 30, 0)
    scorecard, row = convert_to_scorecard(booster, features, rows), (2, 1, 0)

    all_rows = np.float32(list(itertools.product(range(3), repeat=3)))
    weights = np.prod(
        [[np.mean(rows[:, index] == combination[index]) for combination in all_rows] for index in range(3)], axis=0
    )

    def compute_expected_log_odds(fixed_columns):
        conditioned_rows = all_rows.copy()
        conditioned_rows[:, fixed_columns] = np.float32(row)[fixed_columns]
        return booster.predict(build_dmatrix(conditioned_rows, features), output_margin=True) @ weights

    for column in range(3):
        predecessors = [list(order[: order.index(column)]) for order in itertools.permutations(range(3))]
        shapley = np.mean(
            [
                compute_expected_log_odds([*fixed_columns, column]) - compute_expected_log_odds(fixed_columns)
                for fixed_columns in predecessors
            ]
        )
        pairs = sum(table[row[x], row[y]] for (x, y), table in scorecard.pairs.items() if column in (x, y))
        assert scorecard.points[column][row[column]] + pairs / 2 == pytest.approx(shapley, abs=1e-5)
