"""Training data, feature selection and the provenance of population models."""

import gzip
import hashlib
import json
from importlib.resources import files

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from scoring import AlmonerError
from tests.support import fetch_rows, fetch_value, write_settings

FOUR_COLUMNS = ["age", "education", "marital_status", "occupation"]


@pytest.fixture(scope="module")
def holdout(census_workspace):
    donors = census_workspace.sql(
        "select line::varchar as donor_id, * exclude (source_id, line) from clean.held_out order by line"
    )
    return donors.drop(columns="fnlwgt")


def score_and_evaluate(workspace, donors):
    workspace.import_list(donors.drop(columns="is_high_income"), accept=True)
    summary = workspace.score()
    scored = workspace.sql("select donor_id, score from scores.latest").merge(donors)
    return (
        summary,
        roc_auc_score(scored.is_high_income, scored.score),
        scored.score.mean() - scored.is_high_income.mean(),
    )


def test_the_bundled_files_are_the_uci_originals():
    digests = [
        hashlib.md5(gzip.decompress(files("scoring.data").joinpath(f"{name}.gz").read_bytes())).hexdigest()
        for name in ("adult.data", "adult.test")
    ]
    assert digests == ["5d7c39d7b8804f071cdd1f2a7c460872", "35238206dfdf7f1fe215bbb874adecdc"]


def test_training_is_deterministic_and_independent_of_test_labels(workspace, demo_workspace):
    train, test = (
        workspace.sql(f"select * exclude (source_id, line) from clean.{name} order by line")
        for name in ("census", "held_out")
    )
    workspace.import_census(train, held_out=test.assign(is_high_income=~test.is_high_income), replace=True)
    assert workspace.train().figures["test"]["auc"] < 0.1
    for table in ("bins", "pairs", "base_points"):
        stored = f"select * exclude (model_id) from models.{table} order by all"
        assert fetch_rows(workspace, stored) == fetch_rows(demo_workspace, stored)
    assert fetch_value(workspace, "select cut from models.models") == fetch_value(
        demo_workspace, "select cut from models.models"
    )


def test_model_records_its_provenance(demo_workspace):
    model = demo_workspace.sql("from models.models").iloc[0]
    assert json.loads(model.settings)["max_depth"] == 2
    assert {"xgboost", "duckdb", "scikit-learn"} <= json.loads(model.library_versions).keys()
    expected_hash = hashlib.sha256(files("scoring.data").joinpath("adult.data.gz").read_bytes()).hexdigest()
    assert json.loads(model.input_hashes)[0]["sha256"] == expected_hash
    assert "Widowed" in fetch_value(
        demo_workspace, "select vocabulary from models.features where column_name = 'marital_status'"
    )


def test_protected_columns_and_sample_weight_are_excluded_from_features(demo_workspace):
    assert fetch_value(demo_workspace, "select count(sex) from clean.donors") == 16_281
    feature_names = set(demo_workspace.sql("from models.features").column_name)
    assert not feature_names & {"race", "sex", "native_country", "relationship", "fnlwgt"}


def test_settings_control_the_features_and_beta(workspace):
    excluded_names = ["education", "occupation", "workclass", "capital_gain", "capital_loss", "hours_per_week"]
    write_settings(workspace, f'[model]\nbeta = 2\nallow_protected = ["sex"]\nleave_out = {excluded_names}')
    model = workspace.train()
    assert [feature.name for feature in model.features] == ["age", "marital_status", "sex"]
    assert model.figures["test"]["recall"] > model.figures["test"]["precision"]


def test_list_with_four_columns_is_scored_by_a_new_model(scored_workspace, holdout):
    summary, auc, bias = score_and_evaluate(scored_workspace, holdout[["donor_id", *FOUR_COLUMNS, "is_high_income"]])
    assert summary.is_new_model
    assert auc >= 0.88
    assert abs(bias) <= 0.01
    assert summary.model.figures["test"]["auc"] == pytest.approx(auc)
    assert "Would help most:</b> capital gains" in scored_workspace.report().page.read_text()


def test_scores_remain_calibrated_with_many_nulls(scored_workspace, holdout):
    donors = holdout.copy()
    feature_names = donors.columns[1:-1]
    donors[feature_names] = donors[feature_names].mask(
        np.random.default_rng(7).random(donors[feature_names].shape) < 0.3
    )
    summary, auc, bias = score_and_evaluate(scored_workspace, donors)
    assert auc >= 0.895
    assert abs(bias) <= 0.01
    assert summary.model.figures["test"]["auc"] == pytest.approx(auc, abs=0.01)
    assert not score_and_evaluate(scored_workspace, donors.head(12_000))[0].is_new_model


def test_single_null_requires_a_model_trained_with_masking(workspace, holdout):
    donors = holdout[["donor_id", "age", "occupation", "is_high_income"]].copy()
    first_summary = score_and_evaluate(workspace, donors)[0]
    donors.loc[0, ["age", "occupation"]] = [45, None]
    donors.loc[1, ["age", "occupation"]] = [45, "?"]
    second_summary = score_and_evaluate(workspace, donors)[0]
    assert (
        first_summary.model.recipe.blank_shares["occupation"],
        second_summary.model.recipe.blank_shares["occupation"],
    ) == (0, 0.02)
    null_score, unknown_score = (
        fetch_value(workspace, f"select score from scores.latest where donor_id = '{id_}'") for id_ in (2, 3)
    )
    expected_rate = fetch_value(
        workspace, "select avg(is_high_income::int) from clean.census where age between 43 and 47"
    )
    assert null_score == pytest.approx(expected_rate, abs=0.08)
    assert unknown_score < null_score - 0.1


def test_list_without_features_is_rejected(workspace, write_file):
    workspace.import_list(write_file("id,name,sex\n1,Made Up,F\n"))
    with pytest.raises(AlmonerError, match=r"nothing to score by.*age, workclass"):
        workspace.score()
