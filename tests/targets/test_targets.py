"""Prediction targets as values. Every donor and gift is simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.models.spec import Feature
from scoring.storage import render_sql
from scoring.targets import TARGETS
from scoring.targets.appeal_response import APPEAL_RESPONSE
from scoring.targets.feature_sets import DEMOGRAPHICS
from scoring.targets.label_sources import build_gift_log_source
from scoring.targets.types import Baseline, FeatureSet, HistoryTarget, TargetText
from tests.compatibility.test_upgrades import FIXTURES, ReleasedWorkspace
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value
from tests.targets.test_gift_log import DONOR_COUNT, MONTH_START, simulate_gift_log

WINDOW_DAYS = 90
SMALL_GIFT_OUTCOME = """
    select donor_id, avg(amount) as amount from giving.gifts
    where list_name = $list_name and amount <= 5 and gift_date >= $as_of and gift_date < $as_of::date + $days::integer
    group by donor_id"""


def build_small_gift_relation(context, as_of):
    return render_sql(t"""(
        select donor_id, count(*) filter (amount <= 5) as small_gift_count from giving.gifts
        where list_name = {context.list_name} and gift_date < {as_of} group by donor_id)""")


SMALL_GIFT = HistoryTarget(
    name="small_gift",
    basis="small_gift",
    labels=(build_gift_log_source(SMALL_GIFT_OUTCOME),),
    get_label_window_days=lambda _: WINDOW_DAYS,
    feature_sets=(
        FeatureSet(list_features=lambda _: [Feature("small_gift_count")], build_relation=build_small_gift_relation),
        DEMOGRAPHICS,
    ),
    baseline=Baseline("asking everyone"),
    text=TargetText("Chance of a small gift", "The chance of a gift of at most 5 within 90 days."),
)


@pytest.fixture(scope="module")
def default_workspace(trained_workspace, tmp_path_factory):
    """Scored for the built-in targets. Shared and read-only."""
    workspace = copy_workspace(trained_workspace, tmp_path_factory.mktemp("targets") / "workspace")
    donors = pd.DataFrame({"id": range(DONOR_COUNT), "age": np.arange(DONOR_COUNT) % 50 + 20})
    workspace.import_list(donors)
    workspace.import_list(donors, "no gifts")
    workspace.import_gifts(simulate_gift_log())
    workspace.score("no gifts")
    workspace.score()
    return workspace


@pytest.fixture(scope="module")
def extended_workspace(default_workspace, tmp_path_factory):
    """A copy of default_workspace, scored with SMALL_GIFT registered. Shared and read-only."""
    workspace = copy_workspace(default_workspace, tmp_path_factory.mktemp("extended") / "workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(TARGETS, SMALL_GIFT.name, SMALL_GIFT)
        workspace.score()
    return workspace


@pytest.fixture
def workspace(extended_workspace, tmp_path, monkeypatch):
    monkeypatch.setitem(TARGETS, SMALL_GIFT.name, SMALL_GIFT)
    return copy_workspace(extended_workspace, tmp_path / "workspace")


def load_predictions(workspace, target, list_name="main"):
    statement = "from scores.target_predictions where list_name = $name and target = $target order by donor_id"
    return workspace.sql(statement, name=list_name, target=target).set_index("donor_id")


def test_a_donor_has_a_prediction_for_each_built_in_target(default_workspace):
    income, response = (load_predictions(default_workspace, target) for target in ("income", "appeal_response"))
    assert income.score.to_dict() == load_predictions(default_workspace, "income", "no gifts").score.to_dict()
    assert len(income) == DONOR_COUNT
    assert income.predicted_amount.isna().all()
    assert set(income.index[~income.is_ranking]) == set(response.index) == set(simulate_gift_log().donor_id.astype(str))
    latest = default_workspace.sql("from scores.latest where basis = 'results' order by donor_id")
    assert response.score.tolist() == latest.score.tolist()
    assert response.predicted_amount.tolist() == latest.expected_gift.tolist()


def test_a_new_target_is_trained_on_its_own_labels_and_features(extended_workspace):
    [model] = extended_workspace.sql("from models.model_selections where target = 'small_gift'").to_dict("records")
    gifts = simulate_gift_log()
    is_in_holdout = pd.to_datetime(gifts.gift_date) >= MONTH_START - pd.Timedelta(days=WINDOW_DAYS)
    previous_donors = set(gifts.donor_id[~is_in_holdout])
    responders = set(gifts.donor_id[is_in_holdout & (gifts.amount <= 5)]) & previous_donors
    assert (model["people"], model["responders"]) == (len(previous_donors), len(responders))
    assert (model["is_in_use"], model["auc"] > 0.8) == (True, True)
    features = "select column_name from models.features where model_id = $id"
    names = {name for (name,) in fetch_rows(extended_workspace, features, id=model["model_id"])}
    assert {"small_gift_count", "age"} <= names
    assert not {"gift_count", "sex", "race"} & names


def test_a_new_target_is_scored_for_every_donor(extended_workspace):
    predictions, gifts = load_predictions(extended_workspace, "small_gift"), simulate_gift_log()
    has_small_gift = predictions.index.isin(gifts.donor_id[gifts.amount <= 5].astype(str))
    assert len(predictions) == DONOR_COUNT
    assert not predictions.is_ranking.any()
    assert predictions.score[has_small_gift].mean() > 5 * predictions.score[~has_small_gift].mean()
    assert (predictions.predicted_amount / predictions.score).between(1, 5).all()


@pytest.mark.parametrize(
    "statement",
    [
        "select * exclude (run_id) from scores.latest",
        "from scores.reasons",
        "select list_name, results_model_id, reason from models.verdicts",
        "select list_name, donor_id, score, basis from models.score('clean.donors')",
    ],
)
def test_a_new_target_does_not_change_the_ranking(default_workspace, extended_workspace, statement):
    assert fetch_rows(extended_workspace, f"{statement} order by all") == fetch_rows(
        default_workspace, f"{statement} order by all"
    )


def test_basis_and_model_id_follow_the_stored_target(default_workspace, tmp_path, monkeypatch):
    monkeypatch.setitem(TARGETS, SMALL_GIFT.name, replace(SMALL_GIFT, ranking=APPEAL_RESPONSE.ranking))
    workspace = copy_workspace(default_workspace, tmp_path / "workspace")
    workspace.score()
    model_id = fetch_value(workspace, "select model_id from models.model_selections where target = 'small_gift'")
    last_run_id = fetch_value(workspace, "select max(run_id) from scores.scorings")
    for relation in ("scores.latest", f"scores.as_of({last_run_id})"):
        statement = f"select basis, model_id, count(*) from {relation} where list_name = 'main' group by all"
        assert fetch_rows(workspace, statement) == [("small_gift", model_id, DONOR_COUNT)]


def test_a_new_target_is_reported_with_its_own_text(workspace, open_page):
    text = " ".join(open_page(workspace.report().page.read_text(encoding="utf-8"), 375).inner_text("body").split())
    predictions = load_predictions(workspace, "small_gift")
    assert f"{SMALL_GIFT.text.title} {SMALL_GIFT.text.description}" in text
    assert (
        f"Average chance {predictions.score.mean():.1%} Expected total ${predictions.predicted_amount.sum():,.0f}"
        in text
    )
    assert "it beat asking everyone" in text


def test_an_unchanged_list_is_not_trained_or_scored_again(workspace):
    stored = "select target, scoring_id, count(*) from scores.secondary_predictions group by all order by all"
    expected_rows, expected_scores = fetch_rows(workspace, stored), load_predictions(workspace, "small_gift").score
    workspace.score()
    assert fetch_rows(workspace, stored) == expected_rows
    assert load_predictions(workspace, "small_gift").score.equals(expected_scores)
    assert fetch_value(workspace, "select count(*) from models.results_models where target = 'small_gift'") == 1


def test_the_summary_counts_match_the_latest_scores(workspace):
    opted_out_id = fetch_value(workspace, "select donor_id from scores.latest where list_name = 'main' and rank = 1")
    workspace.import_suppressions(pd.DataFrame({"id": [opted_out_id]}))
    summary = workspace.score()
    counts = "count(*), count(*) filter (is_recommended), count(*) filter (basis = 'results')"
    expected = fetch_rows(workspace, f"select {counts} from scores.latest where list_name = 'main'")
    assert [(summary.scored, summary.recommended, summary.by_results)] == expected


def test_erasure_and_refusal_of_profiling_delete_the_predictions_of_every_target(workspace):
    erased_id, refusing_id, other_id = load_predictions(workspace, "appeal_response").index[:3]
    workspace.erase(erased_id, "main")
    workspace.import_suppressions(pd.DataFrame({"id": [refusing_id]}), reason="do-not-profile")
    for table in ("scores.predictions", "scores.secondary_predictions", "scores.inputs"):
        statement = f"select distinct donor_id from {table} where list_name = 'main' and donor_id in $ids"
        assert fetch_rows(workspace, statement, ids=[erased_id, refusing_id, other_id]) == [(other_id,)]


@pytest.mark.parametrize("archive", FIXTURES, ids=lambda path: path.name)
def test_the_migration_fills_the_target_of_stored_predictions(archive, tmp_path):
    workspace = ReleasedWorkspace(archive, tmp_path).workspace
    target = "if(basis = 'census', 'income', 'appeal_response')"
    expected = fetch_rows(
        workspace, f"select list_name, donor_id, {target}, score, model_id from scores.latest order by all"
    )
    actual = "select list_name, donor_id, target, score, model_id from scores.target_predictions order by all"
    assert expected
    assert fetch_rows(workspace, actual) == expected
    assert fetch_value(workspace, "select count(*) from scores.versions where target is null") == 0
