"""The scorecard as a scikit-learn classifier."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from benchmarks.data import FEATURES, load_census_file
from scoring import ScorecardClassifier


@pytest.fixture(scope="module")
def training_data():
    """Census features in a variety of pandas dtypes, and their labels."""
    rows = load_census_file("adult.data").head(3000).set_axis(range(9000, 6000, -1))
    frame = rows[FEATURES].astype({"workclass": "category", "marital_status": object, "hours_per_week": "Int64"})
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.05)
    frame["occupation"] = frame["occupation"].replace("Sales", "Vendeur à domicile")
    frame["joined"] = pd.to_datetime(rows["fnlwgt"] % 9000, unit="D", utc=True)
    return frame, rows["is_high_income"].map({True: "more", False: "less"})


@pytest.fixture(scope="module")
def classifier(training_data):
    return ScorecardClassifier().fit(*training_data)


@parametrize_with_checks([ScorecardClassifier()])
def test_passes_sklearn_estimator_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked():
    check_dataframe_column_names_consistency("ScorecardClassifier", ScorecardClassifier(5))


def test_auc_matches_workspace_model():
    train, test = load_census_file("adult.data"), load_census_file("adult.test")
    model = ScorecardClassifier(250).fit(train[FEATURES], train["is_high_income"])
    assert roc_auc_score(test["is_high_income"], model.predict_proba(test[FEATURES])[:, 1]) > 0.927


def test_grid_search_over_pipeline_selects_best_tree_count(training_data):
    imputer = make_column_transformer((SimpleImputer(), ["age"]), ("drop", ["joined"]), remainder="passthrough")
    frame = training_data[0].astype({"hours_per_week": float})  # The transformer gives an array, and refuses pandas.NA.
    grid = {"scorecardclassifier__n_trees": [1, 40]}
    search = GridSearchCV(make_pipeline(imputer, ScorecardClassifier()), grid, scoring="roc_auc", cv=2)
    search.fit(frame, training_data[1])
    assert search.best_params_ == {"scorecardclassifier__n_trees": 40}
    assert search.best_score_ > 0.87


def test_contributions_sum_to_log_odds(training_data, classifier):
    reasons = classifier.reasons(training_data[0])
    assert reasons.index.equals(training_data[0].index)
    assert reasons.columns.equals(training_data[0].columns)
    probabilities = expit(classifier.base_points_ + reasons.sum(axis=1))
    np.testing.assert_allclose(probabilities, classifier.predict_proba(training_data[0])[:, 1], atol=1e-6)


def test_point_tables_reproduce_predict_proba(training_data):
    model = ScorecardClassifier(30).fit(training_data[0][["age", "occupation"]], training_data[1])
    [ages] = [ages for ages in model.points_["age"].index[:-1] if 45 in ages]
    log_odds = model.base_points_ + model.points_["age"][ages] + model.points_["occupation"]["Tech-support"]
    log_odds += model.pair_points_["age", "occupation"].loc[ages, "Tech-support"]
    [[_, probability]] = model.predict_proba(pd.DataFrame({"age": [45], "occupation": ["Tech-support"]}))
    assert probability == pytest.approx(expit(log_odds), abs=1e-6)


def test_predictions_are_independent_of_dtype(training_data, classifier):
    frame = training_data[0].head(200)
    reordered = pd.CategoricalDtype(sorted(frame["occupation"].dropna().unique(), reverse=True))
    other = frame.astype({"workclass": object, "occupation": reordered, "age": object, "hours_per_week": float})
    other["age"] = other["age"].where(other["age"].notna(), "")
    np.testing.assert_array_equal(classifier.predict_proba(other), classifier.predict_proba(frame))


def test_unseen_and_empty_values_are_treated_as_missing(training_data, classifier):
    frame = training_data[0].iloc[[0] * 5].assign(occupation=[None, "", " ", "Astronaut", "Exec-managerial"])
    *missing_scores, known_score = classifier.predict_proba(frame)[:, 1]
    assert len(set(missing_scores)) == 1
    assert known_score > missing_scores[0]


def test_max_categories_limits_bin_count(training_data):
    frame = training_data[0].assign(id=[f"D{index}" for index in range(len(training_data[0]))])
    assert len(ScorecardClassifier(5, max_categories=20).fit(frame, training_data[1]).points_["id"]) == 21


@pytest.mark.parametrize("age", ["forty", np.inf])
def test_invalid_number_error_names_column(training_data, classifier, age):
    with pytest.raises(ValueError, match="The column 'age' must hold numbers"):
        classifier.predict(training_data[0].head(1).assign(age=age))


@pytest.mark.parametrize(
    ("name", "value"), [("n_trees", 0), ("n_trees", 2.5), ("blank_share", 0.95), ("max_categories", 0)]
)
def test_invalid_parameter_error_names_parameter(training_data, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        ScorecardClassifier(**{name: value}).fit(*training_data)


def test_pickle_round_trip_preserves_predictions(training_data, classifier):
    assert set(classifier.predict(training_data[0])) == {"less", "more"}
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(copy.predict_proba(training_data[0]), classifier.predict_proba(training_data[0]))


def test_package_import_loads_no_heavy_library():
    script = "import scoring, sys; print(sys.modules.keys() & {'pandas', 'pyspark', 'sklearn', 'xgboost'})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
