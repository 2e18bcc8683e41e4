"""compare, promote and the models report, on a made-up population in its own columns."""

import os
import pickle
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import skops.io

from scoring import AlmonerError
from scoring.models.calibrated_model import CalibratedModel
from scoring.models.sample import Sample
from scoring.models.spec import FAMILY_TITLES
from scoring.training import registry
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, write_settings

USABLE_COLUMNS = ["tenure", "bonus", "trade", "shifts", "floor", "desk"]


def generate_staff(row_count, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.integers(0, 40, row_count),
            "bonus": rng.lognormal(3, 1.5, row_count).round(),
            "trade": rng.choice(["<b>smith</b>", "o'clerk", "cook"], row_count),
            "gender": rng.choice(["f", "m"], row_count),
            **{name: rng.integers(1, 6, row_count) for name in ("shifts", "floor", "desk")},
        }
    )
    pay = frame.tenure + 4 * np.log1p(frame.bonus) + 12 * (frame.trade == "cook") + 5 * (frame.gender == "m")
    return frame.assign(pay=(pay + rng.normal(0, 6, row_count)).round())


def create_workspace(census, directory, frame):
    workspace = copy_workspace(census, directory / "workspace")
    frame.to_csv(directory / "staff.csv", index=False)
    workspace.import_census(directory / "staff.csv", replace=True, label="pay", above=50)
    return workspace


@pytest.fixture(scope="module")
def shared_comparison(census_workspace, tmp_path_factory):
    """A workspace compared with --study, so including a protected column, and with a list that has missing values."""
    directory = tmp_path_factory.mktemp("compared")
    workspace = create_workspace(census_workspace, directory, generate_staff(600, 0))
    donors = generate_staff(400, 1)[["tenure", "bonus", "trade", "gender"]].rename_axis("donor_id")
    donors.assign(bonus=donors.bonus.mask(donors.index % 5 == 0)).to_csv(directory / "donors.csv")
    workspace.import_list(directory / "donors.csv")
    return workspace, workspace.compare(study=True, budget=0)


@pytest.fixture
def compared_workspace(shared_comparison, tmp_path):
    return copy_workspace(shared_comparison[0], tmp_path / "compared")


def test_leaderboard_has_all_metrics_for_every_family(shared_comparison):
    workspace, comparison = shared_comparison
    leaderboard = workspace.sql("from models.leaderboard where not is_top_five")
    assert set(zip(leaderboard.family, leaderboard.split, strict=True)) == {
        (family, split) for family in FAMILY_TITLES for split in ("train", "cv", "test")
    }
    assert not leaderboard.isna().any(axis=None)
    assert set(leaderboard[leaderboard.split == "test"].people) == {120}
    assert (leaderboard[leaderboard.family != "always_yes"].auc > 0.75).all()
    assert fetch_value(workspace, "select count(*) from models.differences where low <= high") == 10 * 2 * 2
    assert {"tenure", "bonus", "trade"} < set(comparison.refit["column_names"])
    assert (comparison.protected_used, comparison.trials_done) == (["gender"], 0)


def test_curves_and_fairness_views_match_metrics(shared_comparison):
    workspace, comparison = shared_comparison
    test = comparison.winner["test"]
    params = {"id": test["model_id"]}
    curve = workspace.sql("from models.curves where model_id = $id order by lowest_score desc", **params)
    assert np.trapezoid([0, *curve.recall], [0, *curve.false_positive_rate]) == pytest.approx(test["auc"], abs=0.005)
    hits = 'select sum(people * selection_rate * "precision") from models.fairness where model_id = $id'
    assert fetch_value(workspace, hits, **params) == pytest.approx(test["true_positives"])
    mean = "select sum(people * mean_score) / sum(people) from models.calibration where model_id = $id"
    assert fetch_value(workspace, mean, **params) == pytest.approx(test["mean_score"])


def test_model_selection_is_independent_of_test_rows(census_workspace, tmp_path, run_cli):
    """Two populations that differ only in their test rows get the same settings, ranking and thresholds."""
    frame = generate_staff(200, 2)
    _, test = Sample(np.arange(200)[:, None], (frame.pay > 50).to_numpy()).split_train_test(seed=0)
    changed = frame.copy()
    changed.loc[test.rows[:, 0], ["tenure", "bonus"]] = (
        generate_staff(len(test), 3)[["tenure", "bonus"]].to_numpy(int) * 3
    )
    first, second = (
        create_workspace(census_workspace, tmp_path / name, data) for name, data in (("a", frame), ("b", changed))
    )
    first.compare(budget=600)
    output = run_cli(second, "compare", "--budget", 600).output
    assert "160 training rows and 40 test rows" in output
    assert "Left out as protected: gender." in output
    assert fetch_value(first, "select count(*) - count(f_beta) from models.trials") == 0
    for relation in (
        "models.trials",
        "(select * exclude (fit_seconds, predict_seconds, column_names) from models.candidates)",
        "models.evaluations where split != 'test'",
        "models.term_gains",
    ):
        assert fetch_rows(first, f"from {relation} order by all") == fetch_rows(second, f"from {relation} order by all")
    test_metrics_query = "from models.evaluations where split = 'test' order by all"
    assert fetch_rows(first, test_metrics_query) != fetch_rows(second, test_metrics_query)


@pytest.mark.parametrize("family", FAMILY_TITLES)
def test_promoted_spec_is_refitted_for_list(compared_workspace, family):
    compared_workspace.promote(f"{family}-c1")
    summary = compared_workspace.score()
    assert (summary.is_new_model, summary.scored, summary.model.recipe.family) == (True, 400, family)
    assert summary.model.recipe.blank_shares == {"tenure": 0, "bonus": 0.2, "trade": 0}
    scores = compared_workspace.sql("select score from scores.latest order by donor_id::integer").score
    is_high = generate_staff(400, 1).pay > 50
    assert scores.mean() == pytest.approx(is_high.mean(), abs=0.06)
    assert family == "always_yes" or scores[is_high].mean() > scores[~is_high].mean() + 0.25


def test_roll_back_restores_previous_promotion(compared_workspace, run_cli):
    first = compared_workspace.score().model.model_id
    assert "id3-c1" in run_cli(compared_workspace, "promote", "id3").output
    assert "gives no reasons" in run_cli(compared_workspace, "score").output
    assert compared_workspace.report().page.exists()
    compared_workspace.promote("naive_bayes")
    assert compared_workspace.roll_back().family == "id3"
    assert not compared_workspace.score().is_new_model
    assert "scored by scorecard" in run_cli(compared_workspace, "promote", "--back").output
    assert compared_workspace.score().model.model_id == first
    with pytest.raises(AlmonerError, match="no promotion to undo"):
        compared_workspace.roll_back()
    assert compared_workspace.promote(
        fetch_value(compared_workspace, "select model_id from models.models where family = 'id3'")
    ).settings


def test_top_five_spec_uses_only_its_unprotected_columns(compared_workspace, shared_comparison):
    refit = shared_comparison[1].refit
    assert "gender" in refit["column_names"]
    compared_workspace.promote(refit["model_id"])
    assert set(compared_workspace.train().recipe.blank_shares) == set(refit["column_names"]) & set(USABLE_COLUMNS)
    write_settings(compared_workspace, f"[model]\nleave_out = {refit['column_names']}")
    with pytest.raises(AlmonerError, match="promote scorecard"):
        compared_workspace.train()


@pytest.mark.parametrize(("family", "is_refitted"), [("logistic_regression", True), ("scorecard", False)])
def test_library_upgrade_refits_only_serialized_models(compared_workspace, monkeypatch, family, is_refitted):
    compared_workspace.promote(family)
    before = compared_workspace.score().model
    monkeypatch.setattr(registry, "version", lambda _: "99.0")
    after = compared_workspace.score()
    assert (after.is_new_model, after.model.recipe) == (is_refitted, before.recipe)


class MkdirPayload:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize(
    "stored", [pickle.dumps(MkdirPayload()), skops.io.dumps(CalibratedModel(os.mkdir, None))], ids=len
)
def test_stored_model_with_untrusted_code_is_rejected(compared_workspace, monkeypatch, tmp_path, stored):
    monkeypatch.chdir(tmp_path)
    compared_workspace.promote("naive_bayes")
    compared_workspace.score()
    compared_workspace.import_list(
        compared_workspace.sql("select donor_id, tenure, bonus, trade, gender from clean.donors"), "other"
    )
    with duckdb.connect(compared_workspace.path / "warehouse.duckdb") as warehouse:
        warehouse.execute("update models.estimators set estimator = ?", [stored])
    with pytest.raises(AlmonerError, match="was not loaded"):
        compared_workspace.score("other")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["promote", "xgboost"], "Run `almoner compare` first"),
        (["promote", "xgbost"], 'Did you mean "xgboost"?'),
        (["promote"], "either MODEL or --back"),
        (["compare", "--budget", "nan"], "--budget must be a finite number of seconds"),
        (["compare", "--rows", "5"], "--rows must be at least 100; got 5"),
    ],
)
def test_invalid_argument_error_states_fix(workspace, run_cli, arguments, message):
    result = run_cli(workspace, *arguments)
    assert result.exit_code
    assert message in result.stderr


def test_models_report_shows_comparison(compared_workspace, open_page):
    page = open_page(compared_workspace.report("models").page.read_text(), 375)
    text = page.inner_text("body")
    for phrase in (*FAMILY_TITLES.values(), "<b>smith</b>", "Bonus, after log1p", "Selection rate", "almoner tree"):
        assert phrase in text
    assert "1994" not in text


def test_models_report_renders_without_comparison(scored_workspace, workspace, open_page):
    text = open_page(scored_workspace.report("models").page.read_text(), 375).inner_text("body")
    for phrase in ("almoner compare", "1994 dollars", "Income is a proxy", "Female", "Black", "scorecard’s curves"):
        assert phrase in text
    assert "almoner train" in workspace.report("models").page.read_text()
