"""models.score, for lists that are scored by a response model. Every donor and gift is simulated."""

import duckdb
import pytest

from scoring import AlmonerError
from tests.conftest import copy_workspace
from tests.storage.test_clients import FOR_DUCKDB_1, assert_same_results_in_duckdb_1
from tests.support import fetch_rows, fetch_value, write_settings
from tests.targets.test_appeal_responses import OUTCOME_HEADERS, build_current_list, simulate_appeal
from tests.training.test_score_macro import MISMATCH_QUERY, assert_macro_matches_latest, compute_macro_score


@pytest.fixture(scope="module")
def response_workspace(trained_workspace, tmp_path_factory):
    """The list main has ages and a past appeal. The list giving has only the appeal's columns."""
    workspace = copy_workspace(trained_workspace, tmp_path_factory.mktemp("response") / "workspace")
    past_appeal = simulate_appeal(3000).assign(
        Age=lambda past_appeal: (
            20 + past_appeal.index % 15 + 22 * (past_appeal["Gave"] == "Yes") * (past_appeal.index % 2)
        )
    )
    workspace.import_results(past_appeal.drop(columns="Age"), *OUTCOME_HEADERS)
    workspace.import_list(
        past_appeal.drop(columns=OUTCOME_HEADERS).where(past_appeal.index.to_series() >= 10, past_appeal[["ID", "Age"]])
    )
    workspace.import_results(simulate_appeal(), *OUTCOME_HEADERS, list_name="giving")
    workspace.import_list(build_current_list().drop(columns="Age"), "giving")
    workspace.nightly()
    return workspace


def test_macro_matches_the_score_and_basis_of_scores_latest(response_workspace):
    assert assert_macro_matches_latest(response_workspace) == 4490
    bases = "select list_name, basis from models.score('clean.donors') where score > 0 group by all order by all"
    assert fetch_rows(response_workspace, bases) == [("giving", "results"), ("main", "census"), ("main", "results")]
    with duckdb.connect() as connection:
        connection.execute(f"attach '{response_workspace.path}/published/latest.duckdb' as charity (read_only)")
        statement = MISMATCH_QUERY.format("charity.models.score('charity.clean.donors')", "charity.")
        assert connection.sql(statement).fetchall() == [(0, 4490)]
        connection.execute("create temp table t as from charity.clean.donors")
        with pytest.raises(duckdb.Error, match="Run `use NAME`"):
            connection.execute("from charity.models.score('t')")
        assert connection.sql("use charity; select count(score) from models.score('t')").fetchall() == [(4490,)]


def test_input_value_overrides_the_stored_input(response_workspace):
    donor, other_donor = (build_current_list().loc[index] for index in (20, 21))
    expected = fetch_value(
        response_workspace, "select score from scores.latest where list_name = 'giving' and donor_id = 'P21'"
    )
    other_values_select = (
        f"select {other_donor['Loyalty']} as loyalty, {other_donor['Usual Gift']} as usual_gift, 'giving' as list_name"
    )
    channel = fetch_value(
        response_workspace,
        "select word from (select unnest(vocabulary) as word from models.features) where word ilike $word limit 1",
        word=other_donor["Channel"],
    )
    other_values_select += f", '{channel}' as channel"
    assert compute_macro_score(response_workspace, other_values_select) == pytest.approx(expected, abs=1e-5)
    assert compute_macro_score(
        response_workspace, f"{other_values_select}, '{donor['ID']}' as donor_id"
    ) == pytest.approx(expected, abs=1e-5)
    high_loyalty_score, low_loyalty_score = (
        compute_macro_score(response_workspace, f"select 'P20' as donor_id, {loyalty} as loyalty")
        for loyalty in (2, -2)
    )
    assert high_loyalty_score > 2 * low_loyalty_score


def test_age_affects_the_response_model_through_the_census_score(response_workspace):
    young_score, old_score = (
        compute_macro_score(response_workspace, f"select 'P20' as donor_id, {age} as age") for age in (22, 50)
    )
    assert old_score > 2 * young_score


def test_unknown_donor_is_scored_with_the_census_basis(response_workspace):
    assert (
        fetch_value(response_workspace, "create temp table t as select 50 as age; select basis from models.score('t')")
        == "census"
    )
    census_model_id = fetch_value(response_workspace, "select model_id from models.in_use where list_name = 'main'")
    statement = (
        f"select distinct basis from models.score('clean.donors', with_model := '{census_model_id}') where score > 0"
    )
    assert fetch_rows(response_workspace, statement) == [("census",)]
    with pytest.raises(AlmonerError, match="no column usual_gift"):
        compute_macro_score(response_workspace, "select 1 as loyalty", ", as_list := 'giving'")


def test_duckdb_1_can_evaluate_the_response_model(response_workspace, tmp_path):
    workspace = copy_workspace(response_workspace, tmp_path / "older")
    write_settings(workspace, FOR_DUCKDB_1)
    workspace.publish()
    assert assert_macro_matches_latest(workspace) == 4490
    assert_same_results_in_duckdb_1(workspace, [MISMATCH_QUERY.format("models.score('clean.donors')", "")])
