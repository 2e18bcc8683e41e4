"""The design matrix, its term names, and the serialization of a model that has a preprocessor."""

import numpy as np
import pytest

from scoring.models.calibrated_model import deserialize_model, serialize_model
from scoring.models.fitting import fit_model
from scoring.models.preprocessing import MAX_CATEGORIES, fit_preprocessor
from scoring.models.sample import Sample
from scoring.models.spec import Feature, ModelSpec

NAN = np.nan
JOB = Feature("job", tuple(map(str, range(500))))


def fit_column(values, feature, scaling="none"):
    preprocessor, _ = fit_preprocessor(np.float32(values)[:, None], [feature], scaling)
    return preprocessor


def transform_column(preprocessor, values):
    return preprocessor.transform(np.float32(values)[:, None])


def test_imputation_and_scaling_use_training_statistics():
    preprocessor = fit_column([10, 20, 30, NAN], Feature("age"), "min_max")
    assert [term.name for term in preprocessor.terms] == ["age", "age not recorded"]
    assert transform_column(preprocessor, [50, NAN]).tolist() == [[2, 0], [0.5, 1]]


def test_one_hot_encodes_first_unseen_and_missing_categories_as_zeros():
    preprocessor = fit_column([0, 1, 3], Feature("tier", tuple("abcd")))
    assert [term.name for term in preprocessor.terms] == ["tier = b", "tier = d"]
    assert transform_column(preprocessor, [0, 1, 2, 3, NAN]).tolist() == [[0, 0], [1, 0], [0, 0], [0, 1], [0, 0]]


def test_rare_categories_are_pooled_without_missing_values():
    preprocessor = fit_column(np.arange(500), JOB)
    assert len(preprocessor.terms) == MAX_CATEGORIES
    assert transform_column(preprocessor, [0, 1, 499, NAN]).sum(axis=1).tolist() == [0, 1, 1, 0]


def test_log1p_clips_negative_values():
    preprocessor = fit_column([*range(20), 1000], Feature("gain"))
    assert transform_column(preprocessor, [-5, 9]).ravel() == pytest.approx([0, np.log(10)])


@pytest.mark.parametrize(
    ("values", "feature", "expected"), [([0, 0], Feature("tier", ("a",)), [0]), ([NAN, NAN], Feature("age"), [0, 1])]
)
def test_uninformative_column_yields_finite_matrix(values, feature, expected):
    assert transform_column(fit_column(values, feature), values).tolist() == [expected] * 2


def test_serialization_preserves_predictions_for_every_term_kind():
    rng = np.random.default_rng(0)
    rows = np.float32([rng.normal(size=300), rng.lognormal(0, 2, 300), rng.integers(0, 500, 300)]).T
    train = Sample(np.where(rng.random(rows.shape) < 0.1, NAN, rows), rows[:, 0] > 0)
    spec = ModelSpec("logistic_regression", {}, 1, 0)
    model = fit_model(spec, train, [Feature("age"), Feature("gain"), JOB], lambda _: None).predictor
    assert {term.kind for term in model.ranker.preprocessor.terms} == {"number", "log1p", "category", "missing"}
    restored = deserialize_model(serialize_model(model))
    np.testing.assert_array_equal(restored.predict(train.columns), model.predict(train.columns))
