"""Training on a past appeal. Every donor and gift is simulated."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from scoring import AlmonerError, Workspace
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, write_settings

OUTCOME_HEADERS = ["Gave", "Gift"]


def simulate_appeal(donor_count=1500, seed=0, signal=1.0):
    """Return an appeal in which loyalty and channel predict the response, and the usual gift predicts the amount."""
    rng = np.random.default_rng(seed)
    loyalty, usual_gift = rng.normal(size=donor_count).round(2), rng.lognormal(2, 0.6, donor_count).round()
    channel = rng.choice(["Post", "Web", "Event"], donor_count)
    gave = rng.random(donor_count) < expit(-2.4 + signal * (loyalty + 0.7 * (channel == "Post")))
    return pd.DataFrame(
        {
            "ID": [f"P{index}" for index in range(donor_count)],
            "Loyalty": loyalty,
            "Usual Gift": usual_gift + 1,
            "Channel": channel,
            "Gave": np.where(gave, "Yes", "No"),
            "Gift": np.where(gave, (usual_gift + 1) * rng.lognormal(0, 0.3, donor_count), np.nan).round(2),
        }
    )


def add_ages(frame):
    return frame.assign(Age=np.random.default_rng(1).integers(20, 70, len(frame)))


@pytest.fixture(scope="module")
def response_workspace(trained_workspace, tmp_path_factory):
    """A list with ages, scored by its past appeal except for ten donors who have only an age. Shared and read-only."""
    workspace = copy_workspace(trained_workspace, tmp_path_factory.mktemp("response") / "workspace")
    workspace.import_results(simulate_appeal(), *OUTCOME_HEADERS)
    workspace.import_list(build_current_list())
    workspace.score()
    return workspace


def build_current_list():
    donors = add_ages(simulate_appeal().drop(columns=OUTCOME_HEADERS))
    donors.loc[:9, ["Loyalty", "Usual Gift", "Channel"]] = None
    donors.loc[:9, "Age"] = [50] * 5 + [20] * 5
    return donors


@pytest.fixture
def workspace_copy(response_workspace, tmp_path):
    return copy_workspace(response_workspace, tmp_path / "workspace_copy")


def test_selected_response_model_ranks_donors_and_others_retain_census_scores(response_workspace):
    selection = response_workspace.verdicts()["main"]
    assert selection["is_in_use"]
    assert selection["model_net_low"] < selection["model_net"] < selection["model_net_high"]
    assert selection["gain"] == pytest.approx(selection["model_net"] - selection["everyone_net"])
    assert selection["everyone_net"] == pytest.approx(simulate_appeal().Gift.sum() / 1500 - 0.75, abs=1e-6)
    latest = response_workspace.sql("from scores.latest order by rank")
    census, results = latest[latest.basis == "census"], latest[latest.basis == "results"]
    assert set(census.donor_id) == {f"P{index}" for index in range(10)}
    assert census.expected_net.isna().all()
    assert set(results.model_id) == {selection["results_model_id"]}
    assert results.is_recommended.equals(results.expected_net > 0)
    assert results.expected_net.is_monotonic_decreasing
    order = latest[["basis", "is_recommended"]]
    rank_groups = order[(order != order.shift()).any(axis=1)].to_numpy().tolist()
    assert rank_groups == [["results", True], ["census", True], ["results", False], ["census", False]]


def test_mean_predictions_match_the_observed_rate_and_revenue(response_workspace):
    [(mean_probability, mean_gift)] = fetch_rows(
        response_workspace, "select avg(score), avg(expected_gift) from scores.latest where basis = 'results'"
    )
    assert mean_probability == pytest.approx((simulate_appeal().Gave == "Yes").mean(), rel=0.05)
    assert mean_gift == pytest.approx(simulate_appeal().Gift.sum() / 1500, rel=0.1)


def test_reason_contributions_sum_to_the_score_on_both_bases(response_workspace):
    error_select = """select basis, count(*), max(abs(score - 1 / (1 + exp(-points - total)))) < 1e-5
        from (select donor_id, sum(contribution) as total from scores.reasons group by all)
        join scores.latest using (donor_id) join models.base_points using (model_id) group by all order by all"""
    assert fetch_rows(response_workspace, error_select) == [("census", 10, True), ("results", 1490, True)]
    value_select = (
        "select coalesce(category, number::varchar) from scores.reasons where donor_id = 'P20' and column_name = $c"
    )
    donor = simulate_appeal().loc[20]
    assert fetch_value(response_workspace, value_select, c="channel") == donor.Channel.lower()
    assert float(fetch_value(response_workspace, value_select, c="loyalty")) == donor.Loyalty


def test_list_changes_do_not_refit_the_model_and_history_retains_each_basis(workspace_copy):
    first_model_id = workspace_copy.verdicts()["main"]["results_model_id"]
    workspace_copy.import_list(build_current_list().assign(Loyalty=lambda donors: donors.Loyalty + 3))
    assert workspace_copy.score().verdict["results_model_id"] == first_model_id
    drift_select = (
        "select column_name from monitoring.drift where is_large and against = 'last night' and basis = 'results'"
    )
    assert set(workspace_copy.sql(drift_select).column_name) == {"loyalty", "score"}

    write_settings(workspace_copy, "[outreach]\ncost_per_letter = 0\n")
    summary = workspace_copy.score()
    assert (summary.by_results, summary.verdict["is_in_use"]) == (0, False)
    assert "did not beat mailing everyone" in summary.verdict["reason"]
    history = "select basis, expected_net is null from scores.history where donor_id = 'P20' order by run_id"
    assert fetch_rows(workspace_copy, history) == [("results", False), ("results", False), ("census", True)]
    assert fetch_value(workspace_copy, "select count(*) from scores.inputs") == 0
    write_settings(workspace_copy, "")
    assert workspace_copy.score().verdict["results_model_id"] == first_model_id


def test_list_without_census_columns_is_scored_by_its_appeal_columns(workspace, run_cli, write_file):
    past_appeal = write_file(simulate_appeal().to_csv(index=False), "appeal.csv")
    imported = run_cli(workspace, "import", "results", past_appeal, "--responded", "gave", "--amount", "gift")
    assert "Left out (an id): ID." in imported.stdout
    assert "takes over when the list is next scored" in run_cli(workspace, "train").stdout
    workspace.import_list(simulate_appeal(300, seed=5)[["ID", "Usual Gift", "Loyalty"]].rename(columns=str.upper))
    output = run_cli(workspace, "score").stdout
    assert "Scored 300 donors of main with results-" in output
    assert "no values for them: Channel." in output
    features_select = (
        "select column_name from models.features join scores.latest using (model_id) where rank = 1 order by 1"
    )
    assert fetch_rows(workspace, features_select) == [("loyalty",), ("usual_gift",)]
    assert workspace.train("main").basis == "results"
    for command in (["status"], ["report"], ["report", "models"], ["nightly"], ["why", "P1"]):
        assert run_cli(workspace, *command).exit_code == 0
    assert "not scored yet" not in run_cli(workspace, "status").stdout

    workspace.import_list(pd.DataFrame({"ID": ["1"], "Shoe size": [9]}), accept=True)
    with pytest.raises(AlmonerError, match="none of the past appeal's columns"):
        workspace.score()


def test_list_with_only_appeal_columns_is_imported_and_scored(workspace_copy):
    donors = simulate_appeal(50, seed=3).drop(columns="ID")
    summary = workspace_copy.import_list(donors, accept=True)
    assert ("Usual Gift", "usual_gift") in summary.columns
    assert summary.unused == OUTCOME_HEADERS
    assert workspace_copy.score().by_results == 50


def test_response_scoring_does_not_import_slow_libraries(workspace_copy):
    command = [sys.executable, "-X", "importtime", "-m", "scoring", "-w", workspace_copy.path, "score"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "with results-" in result.stdout
    assert not imported & {"xgboost", "sklearn", "scipy", "pandas"}


def test_scores_are_independent_of_the_csv_format(workspace_copy, response_workspace, write_file):
    donors = build_current_list()
    donors["Usual Gift"] = donors["Usual Gift"].map("${:.2f}".format, na_action="ignore")
    donors["Channel"] = donors.Channel.str.upper()
    workspace_copy.import_list(
        write_file(donors[donors.columns[::-1]].to_csv(index=False, sep=";", decimal=",", na_rep="N/A"))
    )
    workspace_copy.score()
    scores_select = "select donor_id, score, expected_net from scores.latest order by 1"
    assert fetch_rows(workspace_copy, scores_select) == fetch_rows(response_workspace, scores_select)


def test_identifying_protected_and_leaking_columns_are_excluded_and_reported(workspace):
    past_appeal, rng = simulate_appeal(), np.random.default_rng(2)
    gave, past_appeal["Gift"] = past_appeal.Gave == "Yes", past_appeal.Gift.round()
    past_appeal = past_appeal.assign(
        **{
            "Donor Gender": rng.choice(["F", "M"], 1500),
            "Surname": rng.choice(["Madeup", "Sample"], 1500),
            "ZIP": rng.choice(["02138", "10001"], 1500),
            "Row": rng.permutation(1500),
            "Paid in": past_appeal.Gift.fillna(0) * 0.97,
            "Thanked": np.where(gave & (rng.random(1500) < 0.4), "card", "not yet"),
            "Last gift": past_appeal.Gift.fillna(past_appeal["Usual Gift"]),
            "Joined": (pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(0, 4000, 1500), "D")).astype(str),
        }
    )
    summary = workspace.import_results(past_appeal, *OUTCOME_HEADERS)
    assert summary.features == ["Loyalty", "Usual Gift", "Channel", "Joined"]
    assert {header: reason[:17] for header, reason in summary.left_out.items()} == {
        "ID": "an id",
        "Row": "an id",
        "Donor Gender": "protected",
        "Surname": "a name or an addr",
        "ZIP": "a name or an addr",
        "Paid in": "it gives away who",
        "Thanked": summary.left_out["Thanked"][:17],
        "Last gift": "it gives away the",
    }
    assert "% of those who responded" in summary.left_out["Thanked"]
    days = (pd.to_datetime(past_appeal.Joined).max() - pd.to_datetime(past_appeal.Joined)).dt.days
    assert workspace.sql("select inputs[4] as days from results.letters order by line").days.tolist() == days.tolist()
    second_summary = workspace.import_results(past_appeal, *OUTCOME_HEADERS, trust=["last gift"])
    assert (second_summary.replaced, "Last gift" in second_summary.features) == ("DataFrame", True)
    assert fetch_value(workspace, "select count(*) from results.letters") == 1500


def test_the_true_rate_corrects_an_oversampled_file(workspace):
    full_appeal = simulate_appeal(6000)
    gave = full_appeal.Gave == "Yes"
    workspace.import_results(full_appeal[gave | (full_appeal.index % 5 == 0)], *OUTCOME_HEADERS, true_rate=gave.mean())
    workspace.import_list(full_appeal)
    selection = workspace.score().verdict
    assert fetch_value(workspace, "select avg(score) from scores.latest") == pytest.approx(gave.mean(), rel=0.06)
    assert selection["everyone_net"] == pytest.approx(full_appeal.Gift.sum() / 6000 - 0.75, abs=1e-5)


def test_profiling_refusal_and_erasure_exclude_a_donor_from_training_and_scoring(workspace_copy):
    workspace_copy.import_suppressions(pd.DataFrame({"id": ["P20"]}), reason="do-not-profile")
    workspace_copy.erase("P21")
    for relation in ("scores.inputs", "scores.reasons", "scores.history"):
        assert fetch_value(workspace_copy, f"select count(*) from {relation} where donor_id in ('P20', 'P21')") == 0
    assert fetch_value(workspace_copy, "select count(*) from results.letters where donor_id = 'P21'") == 0
    assert workspace_copy.score().verdict["people"] == 1498
    assert fetch_value(workspace_copy, "select count(*) from scores.inputs") == 1488

    past_appeal = simulate_appeal().assign(**{"Do not profile": ["Y"] + [""] * 1499})
    assert workspace_copy.import_results(past_appeal, *OUTCOME_HEADERS).rows_rejected == 2
    assert fetch_value(workspace_copy, "select count(*) from results.letters where donor_id in ('P0', 'P21')") == 0


def test_opt_outs_and_deaths_in_an_appeal_create_suppressions(charity):
    charity.import_and_score(*(f"P{index},Ann Made{'u' * index}p,{index + 1} Oak St" for index in range(4)))
    past_appeal = simulate_appeal().assign(**{"Deceased": "No", "Do Not Mail": ""})
    past_appeal.loc[0, "Deceased"], past_appeal.loc[1, "Do Not Mail"] = "Yes", "Y"
    past_appeal.loc[1, "Gave"] = "unreadable"
    assert charity.workspace.import_results(past_appeal, *OUTCOME_HEADERS).suppressed == 2
    assert sorted(charity.select_and_export()) == ["P2", "P3"]


def test_scores_are_independent_of_category_spelling(workspace_copy, response_workspace):
    spelling_variants = {"Post": "POST.", "Web": "\uff37\uff45\uff42", "Event": "\u00a0event\u200b"}
    workspace_copy.import_list(build_current_list().replace({"Channel": spelling_variants}))
    workspace_copy.score()
    scores = "select donor_id, score from scores.latest order by donor_id"
    assert fetch_rows(workspace_copy, scores) == fetch_rows(response_workspace, scores)


def test_too_few_responders_skip_the_response_model(charity):
    charity.workspace.import_results(add_ages(simulate_appeal(100)), *OUTCOME_HEADERS)
    summary = charity.workspace.score()
    assert (summary.scored, summary.by_results) == (1, 0)
    assert "Learning needs 25 of each" in summary.verdict["reason"]


@pytest.mark.parametrize(
    ("cells", "responders", "rejected"),
    [(["x", "", "x", ""], 2, 0), (["1", "0", "", "maybe", "0"], 1, 2), (["$5", "0", "", "12.50"], 2, 0)],
)
def test_response_column_formats_are_parsed(workspace, write_file, cells, responders, rejected):
    path = write_file("id,said,gift\n" + "".join(f"{index},{cell},5\n" for index, cell in enumerate(cells)))
    summary = workspace.import_results(path, "said", "said" if "$5" in cells else "gift")
    assert (summary.responders, summary.rows_rejected) == (responders, rejected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--responded", "Gaev", "--amount", "Gift"], 'no column "Gaev". Did you mean "Gave"?'),
        (["--responded", "Channel", "--amount", "Gift"], "is neither yes nor no"),
        (["--responded", "Gave", "--amount", "Channel"], "has no amount for anyone who responded"),
        (["--responded", "Usual Gift", "--amount", "Usual Gift"], "everyone responded"),
        (["--responded", "Gave", "--amount", "Gift", "--true-rate", "5"], "such as 0.05"),
    ],
)
def test_invalid_import_reports_the_cause_and_preserves_the_previous_appeal(
    workspace_copy, run_cli, write_file, options, message
):
    result = run_cli(
        workspace_copy, "import", "results", write_file(simulate_appeal(200).to_csv(index=False)), *options
    )
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert fetch_value(workspace_copy, "select count(*) from results.letters") == 1500


def test_scores_are_recomputed_only_when_their_inputs_change(workspace_copy, write_file):
    def has_rescored(command):
        steps = []
        getattr(Workspace(workspace_copy.path, progress=lambda step, _: steps.append(step)), command)()
        return any("by its results" in step for step in steps)

    scores = "select donor_id, score, expected_net, is_recommended from scores.latest order by donor_id"
    expected = fetch_rows(workspace_copy, scores)
    assert not has_rescored("score")
    assert not has_rescored("nightly")
    assert fetch_rows(workspace_copy, scores) == expected
    assert (
        workspace_copy.score().by_results == fetch_value(workspace_copy, "select count(*) from scores.inputs") == 1490
    )
    distribution_select = "select count(*) from monitoring.distributions where basis = 'results' group by scoring_id"
    assert len(fetch_rows(workspace_copy, distribution_select)) == 4
    assert len(set(fetch_rows(workspace_copy, distribution_select))) == 1

    donors = build_current_list()
    donors.loc[20, "Loyalty"] += 3
    source = f'[lists.main]\nsource = "{write_file(donors.to_csv(index=False))}"\n'
    write_settings(workspace_copy, source)
    assert has_rescored("nightly")
    assert [row[0] for row in set(fetch_rows(workspace_copy, scores)) - set(expected)] == ["P20"]
    assert not has_rescored("nightly")
    top_donor_id = fetch_value(workspace_copy, "select donor_id from scores.latest where rank = 1")
    suppression_path = write_file(f"id\n{top_donor_id}\n", "stop.csv")
    write_settings(workspace_copy, f'{source}[suppressions]\nfiles = ["{suppression_path}"]\n')
    workspace_copy.nightly()
    assert not fetch_value(
        workspace_copy, "select is_recommended from scores.latest where donor_id = $id", id=top_donor_id
    )
    assert not has_rescored("nightly")
