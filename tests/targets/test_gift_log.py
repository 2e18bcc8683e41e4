"""Training on the gift log, and the response model's accuracy. Every donor and gift is simulated."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import time_machine
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from scoring.models.response_dataset import ResponseDataset
from scoring.models.response_model import fit_gift_model
from scoring.models.revenue import fit_and_evaluate, split_into_folds
from scoring.models.spec import Feature
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, write_settings

MONTH_START = pd.Timestamp(datetime.now().astimezone().date().replace(day=1))
DONOR_COUNT = 1500


def simulate_gift_log(days=900):
    """Return gifts at a constant rate and amount per donor. The last gift is on the last day of the previous month."""
    rng = np.random.default_rng(0)
    gifts_per_year, usual_gift = rng.gamma(1, 1, DONOR_COUNT), rng.lognormal(1.6, 1, DONOR_COUNT)
    donors = np.repeat(np.arange(DONOR_COUNT), rng.poisson(gifts_per_year * days / 365))
    days_ago = np.append(1, rng.integers(1, days, len(donors) - 1))
    dates = MONTH_START - pd.to_timedelta(days_ago, "D")
    return pd.DataFrame({"donor_id": donors, "gift_date": dates.astype(str), "amount": np.ceil(usual_gift[donors])})


@pytest.fixture(scope="module")
def gift_log_workspace(trained_workspace, tmp_path_factory):
    workspace = copy_workspace(trained_workspace, tmp_path_factory.mktemp("gift_log") / "workspace")
    workspace.import_list(pd.DataFrame({"id": range(DONOR_COUNT), "age": np.arange(DONOR_COUNT) % 50 + 20}))
    workspace.import_gifts(simulate_gift_log())
    workspace.score()
    return workspace


def test_model_is_evaluated_on_the_last_window_and_predicts_one_window(gift_log_workspace):
    selection, gifts = gift_log_workspace.verdicts()["main"], simulate_gift_log()
    is_in_holdout = pd.to_datetime(gifts.gift_date) >= MONTH_START - pd.Timedelta(days=60)
    previous_donors = set(gifts.donor_id[~is_in_holdout])
    holdout_gifts = gifts[is_in_holdout & gifts.donor_id.isin(previous_donors)].groupby("donor_id").amount.mean()
    assert (selection["labels"], selection["is_in_use"]) == ("gift log", True)
    assert (selection["people"], selection["responders"]) == (len(previous_donors), len(holdout_gifts))
    assert selection["everyone_net"] == pytest.approx(holdout_gifts.sum() / len(previous_donors) - 0.75)
    assert selection["model_net"] > selection["rule_net"]
    bases = "select basis, count(*), avg(score) from scores.latest group by all order by all"
    [(_, non_giver_count, _), (_, giver_count, mean_probability)] = fetch_rows(gift_log_workspace, bases)
    assert (giver_count, non_giver_count) == (gifts.donor_id.nunique(), DONOR_COUNT - gifts.donor_id.nunique())
    assert mean_probability == pytest.approx(len(holdout_gifts) / len(previous_donors), rel=0.2)


def test_new_gift_updates_the_score_without_a_refit_and_erasure_refits(gift_log_workspace, tmp_path):
    workspace, first_model_id = (
        copy_workspace(gift_log_workspace, tmp_path / "workspace"),
        gift_log_workspace.verdicts()["main"]["results_model_id"],
    )
    donor = fetch_value(workspace, "select arg_min(donor_id, expected_net) from scores.latest")
    workspace.import_gifts(pd.DataFrame({"donor_id": [donor], "gift_date": [str(MONTH_START.date())], "amount": [99]}))
    assert workspace.score().verdict["results_model_id"] == first_model_id
    net_select = "select expected_net from scores.latest where donor_id = $id"
    assert fetch_value(workspace, net_select, id=donor) > fetch_value(gift_log_workspace, net_select, id=donor)
    workspace.erase(donor)
    assert workspace.score().verdict["results_model_id"] != first_model_id
    assert (
        fetch_value(workspace, "select count(*) from models.bins where starts_with(model_id, $id)", id=first_model_id)
        == 0
    )


def test_nightly_applies_new_gifts_and_defers_future_dated_gifts(gift_log_workspace, tmp_path):
    workspace, log = copy_workspace(gift_log_workspace, tmp_path / "workspace"), tmp_path / "gifts.csv"
    write_settings(workspace, f'[lists.main]\ngifts = "{log}"\n')
    donor = fetch_value(workspace, "select arg_min(donor_id, expected_net) from scores.latest")
    nets, tomorrow = [], datetime.now().astimezone() + pd.Timedelta(days=1)
    gifts = [f"id,date,amount\n{donor},{MONTH_START.date()},50\n", f"{donor},{tomorrow.date()},900\n"]
    for count, now in ((1, datetime.now().astimezone()), (2, datetime.now().astimezone()), (2, tomorrow)):
        log.write_text("".join(gifts[:count]))
        with time_machine.travel(now):
            workspace.nightly()
        nets.append(fetch_value(workspace, "select expected_net from scores.latest where donor_id = $id", id=donor))
    assert fetch_value(gift_log_workspace, "select min(expected_net) from scores.latest") < nets[0] == nets[1] < nets[2]


def test_campaign_features_are_as_of_the_mail_date_and_backfilled_gifts_refit(trained_workspace, tmp_path):
    workspace, mail_date = (
        copy_workspace(trained_workspace, tmp_path / "workspace"),
        MONTH_START - pd.Timedelta(days=70),
    )
    ids, gifts = np.arange(DONOR_COUNT), simulate_gift_log()
    with time_machine.travel(mail_date.to_pydatetime().replace(hour=12).astimezone()):
        workspace.import_list(pd.DataFrame({"id": ids, "age": 50, "address": [f"{index + 1} Oak St" for index in ids]}))
        workspace.score()
        workspace.select("spring", letters=DONOR_COUNT)
        workspace.export("spring", tmp_path / "spring.csv")
    days = (pd.to_datetime(gifts.gift_date) - mail_date).dt.days
    workspace.import_gifts(gifts[days >= 0])
    selection_without_history = workspace.score().verdict
    assert (selection_without_history["labels"], selection_without_history["people"]) == ("campaigns", DONOR_COUNT)
    assert selection_without_history["responders"] == gifts.donor_id[days.between(0, 59)].nunique()
    assert selection_without_history["auc"] < 0.56
    workspace.import_gifts(gifts[days < 0])
    selection = workspace.score().verdict
    assert (selection["labels"], selection["is_in_use"]) == ("campaigns", True)
    assert selection["auc"] > 0.6


def test_models_report_shows_the_model_selection(gift_log_workspace, tmp_path, open_page):
    page = copy_workspace(gift_log_workspace, tmp_path / "workspace").report("models").page.read_text(encoding="utf-8")
    text = " ".join(open_page(page, 375).inner_text("body").split())
    selection = gift_log_workspace.verdicts()["main"]
    assert selection["reason"] in text
    assert f"Mailing everyone ${1000 * selection['everyone_net']:,.0f}" in text


def test_short_gift_log_reports_a_skip_reason(charity):
    charity.workspace.import_gifts(simulate_gift_log(days=100))
    assert "too short to learn from" in charity.workspace.score().verdict["reason"]


FEATURES = [Feature(f"x{index}") for index in range(8)]


def simulate_responses(donor_count, seed, log_odds):
    """Return a ResponseDataset, with each row's true response probability and mean gift."""
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(donor_count, len(FEATURES)))
    probabilities, log_amounts = expit(log_odds(columns.T)), 2 + 0.5 * columns[:, 7]
    gave = rng.random(donor_count) < probabilities
    amounts = np.where(gave, rng.lognormal(log_amounts, 0.6), np.nan).astype(np.float32)
    columns[:, 7] = np.exp(log_amounts)
    dataset = ResponseDataset(
        columns.astype(np.float32), gave, amounts, np.ones(donor_count), np.arange(donor_count, dtype=np.float32)
    )
    return dataset, probabilities, np.exp(log_amounts + 0.6**2 / 2)


@pytest.mark.parametrize(
    "log_odds",
    [lambda x: -2.5 + 2 * x[0] - x[1], lambda x: -2.5 + 1.5 * (abs(x[0]) < 0.6) + 1.5 * (x[1] > 0) * (x[2] > 0)],
    ids=["linear", "nonlinear"],
)
def test_model_approaches_the_true_probabilities_on_unseen_donors(log_odds):
    model, _ = fit_gift_model(simulate_responses(6000, 0, log_odds)[0], FEATURES, seed=0)
    test_dataset, true_probabilities, true_amounts = simulate_responses(20_000, 1, log_odds)
    probabilities, gifts = model.predict(list(test_dataset.rows.T.copy()))
    assert (
        roc_auc_score(test_dataset.responded, probabilities)
        > roc_auc_score(test_dataset.responded, true_probabilities) - 0.015
    )
    assert np.average(gifts / probabilities, weights=true_probabilities) == pytest.approx(
        np.average(true_amounts, weights=true_probabilities), rel=0.05
    )


def test_random_features_show_no_holdout_gain():
    """The features are shuffled, so a gain would mean that the evaluation included training rows."""
    metrics = []
    for seed in range(3):
        dataset, _, _ = simulate_responses(1500, seed, lambda x: np.full(x.shape[1], -2.4))
        dataset.rows[:] = np.random.default_rng(seed).permutation(dataset.rows)
        metrics.append(fit_and_evaluate(dataset, split_into_folds(dataset, 0), FEATURES, [], 0.75, 0).metrics)
    assert all(seed_metrics["gain_low"] <= 0 for seed_metrics in metrics)
    assert np.mean([seed_metrics["auc"] for seed_metrics in metrics]) == pytest.approx(0.5, abs=0.04)


def test_folds_are_disjoint_by_donor_and_subsampling_preserves_the_rate():
    dataset, _, _ = simulate_responses(3000, 0, lambda x: x[0] - 2)
    dataset.donor_keys[:] = dataset.donor_keys % 1000
    fold_donors = [set(dataset.donor_keys[holdout_mask]) for holdout_mask in dataset.split_folds(5, 0)]
    assert sum(map(len, fold_donors)) == len(set.union(*fold_donors)) == 1000
    subsample = dataset.subsample(500, 0)
    assert (len(subsample), subsample.response_rate) == (500, pytest.approx(dataset.response_rate))
