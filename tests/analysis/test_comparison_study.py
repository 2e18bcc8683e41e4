"""The CharityML study's numbers, from the bundled census."""

from types import SimpleNamespace

import pytest

from scoring.analysis.column_importance import store_coefficients, store_importance
from scoring.analysis.comparison_data import load_comparison_data
from scoring.analysis.stored_comparison import TOP_FEATURE_COUNT
from scoring.models.fitting import fit_model
from scoring.models.preprocessing import fit_preprocessor
from scoring.models.spec import ModelSpec
from scoring.pipeline.session import open_write_session
from scoring.storage.run import ignore_progress
from scoring.training.evaluation import evaluate_model
from tests.conftest import copy_workspace
from tests.support import fetch_rows


@pytest.fixture(scope="module")
def study(census_workspace, tmp_path_factory):
    """The steps of `compare --study`, without its slow families."""
    workspace = copy_workspace(census_workspace, tmp_path_factory.mktemp("study") / "workspace")
    with open_write_session(workspace._paths, "compare", ignore_progress) as run:
        data = load_comparison_data(run, is_study=True, max_rows=50_000)
        top_five = store_importance(run.db, 1, data)
        store_coefficients(run.db, 1, data)
    return SimpleNamespace(workspace=workspace, data=data, top_five=top_five)


def compute_family_metrics(data, family):
    fit = fit_model(ModelSpec(family, {}, data.beta, data.seed), data.train, data.features, lambda _: None)
    return evaluate_model(fit, data.train, data.test, data.beta).metrics


def test_split_sizes_match_study(study):
    assert (len(study.data.train), len(study.data.test), len(study.data.features)) == (36_177, 9_045, 13)


def test_always_yes_metrics_match_study(study):
    train = compute_family_metrics(study.data, "always_yes")["train"]
    assert (round(train["accuracy"], 4), round(train["f_beta"], 4), train["recall"]) == (0.2478, 0.2917, 1)


def test_scorecard_outperforms_study_winner(study):
    assert compute_family_metrics(study.data, "scorecard")["test"]["f_beta"] > 0.76


def test_preprocessing_matches_study(study):
    train = study.data.train
    preprocessor, inputs = fit_preprocessor(train.rows, study.data.features, "min_max")
    terms = {term.name: term for term in preprocessor.terms}
    scaled_ages = inputs[train.rows[:, terms["age"].column] == 39, list(terms).index("age")]
    assert scaled_ages[0] == pytest.approx(0.30137, abs=5e-6)
    assert [name for name, term in terms.items() if term.kind == "log1p"] == ["capital_gain", "capital_loss"]
    assert [name for name in terms if name.startswith("sex")] == ["sex = Male"]
    assert (inputs.min(), inputs.max()) == pytest.approx((0, 1), abs=1e-6)


def test_top_five_features_match_study(study):
    numbers = {"capital_gain", "education_num", "capital_loss", "age"}
    terms = fetch_rows(
        study.workspace, "select term from models.term_gains order by share desc limit $top", top=TOP_FEATURE_COUNT
    )
    assert {term for (term,) in terms} == {"marital_status = Married-civ-spouse", *numbers}
    assert {study.data.features[index].name for index in study.top_five} == {"marital_status", *numbers}


def test_capital_loss_is_significant_after_log1p(study):
    before, after = fetch_rows(
        study.workspace,
        "select low, high from models.coefficients where scope = 'skewed' and term = 'capital_loss' "
        "order by transform desc",
    )
    assert after == pytest.approx((0.187, 0.211), abs=5e-4)
    assert 0 < before[0] < before[1] < 0.001
