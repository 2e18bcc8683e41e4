"""The cookbook's queries, run on a workspace with a known history, and the SQL reference."""

import math
import re
from datetime import datetime, timedelta

import pytest
import time_machine

from docs import sql_reference
from tests.conftest import copy_workspace
from tests.e2e.test_docs import ROOT
from tests.support import CharityDriver, fetch_rows, fetch_value

QUERIES = dict(re.findall(r"## (.*?)\n.*?```sql\n(.*?)```", (ROOT / "docs" / "cookbook.md").read_text(), re.DOTALL))
TODAY = datetime.now().astimezone()


def format_past_date(days):
    return f"{TODAY - timedelta(days):%Y-%m-%d}"


@pytest.fixture(scope="module")
def cookbook_workspace(trained_workspace, tmp_path_factory):
    """Forty days ago A and B were mailed. Since then B's and C's ages have been corrected upwards."""
    directory = tmp_path_factory.mktemp("cookbook")
    charity = CharityDriver(copy_workspace(trained_workspace, directory / "workspace"), directory)
    unchanged_donors = ("A,Ann Madeup,1 Oak St,50", "D00042,Di Made,4 Yew St,50,Y", "E,Ed Made,5 Fir St,n/a?")
    unchanged_donors += tuple(f"X{index},Xi Made,{index} Bay St,18" for index in range(1, 60))
    with time_machine.travel(TODAY - timedelta(40)):
        charity.import_and_score(*unchanged_donors, "B,Bo Notreal,2 Elm St,30", "C,Cy Made,3 Ash St,20")
        charity.workspace.select("spring", letters=2)
        charity.export_campaign()
    charity.import_and_score(*unchanged_donors, "B,Bo Notreal,2 Elm St,40", "C,Cy Made,3 Ash St,40")
    gifts = [
        ("A", format_past_date(30), 25),
        ("A", format_past_date(900), 500),
        ("C", format_past_date(700), 40),
        ("C", format_past_date(800), 60),
    ]
    gifts += [("D00042", format_past_date(700), 900), ("B", format_past_date(600), 10)]
    charity.workspace.import_gifts(charity.write_csv([("donor id", "date", "amount"), *gifts], "gifts.csv"))
    charity.workspace.score()
    return charity.workspace


def get_score(cookbook_workspace, donor_id):
    return fetch_value(cookbook_workspace, "select score from scores.latest where donor_id = $id", id=donor_id)


def check_next_mailing(cookbook_workspace, result):
    recommended = fetch_rows(
        cookbook_workspace, "select donor_id from scores.latest where is_recommended order by rank"
    )
    assert [(donor_id,) for donor_id in result["donor_id"]] == recommended
    assert result["full_name"][0] == "Ann Madeup"


def check_score_increases(cookbook_workspace, result):
    assert list(result["donor_id"]) == ["C", "B"]
    assert list(result["now"]) == [get_score(cookbook_workspace, "B")] * 2


def check_reasons(cookbook_workspace, result):
    [(column, cell, contribution)] = result.itertuples(index=False)
    base_points = fetch_value(
        cookbook_workspace, "select points from models.base_points join models.in_use using (model_id) limit 1"
    )
    assert (column, cell) == ("age", "50.0")
    assert 1 / (1 + math.exp(-base_points - contribution)) == pytest.approx(
        get_score(cookbook_workspace, "D00042"), abs=1e-5
    )


def check_exclusion_reason(_, result):
    assert result.to_numpy().tolist() == [["spring", "opted out", "Opted out"]]


def check_precision(cookbook_workspace, result):
    """The model was evaluated with a few ages set to null, so rescoring the same rows only approximates it."""
    people = cookbook_workspace.sql("select is_high_income from models.score('clean.held_out') order by score desc")
    expected = [
        people["is_high_income"].head(round(fraction * len(people))).mean() for fraction in result["share_mailed"]
    ]
    assert list(result["budget"]) == [0.05, 0.1, 0.2, 0.5, 1]
    assert (result["share_mailed"] - result["budget"]).between(0, 0.1).all()
    assert list(result["precision"]) == pytest.approx(expected, abs=0.02)


def check_hypothetical_score(cookbook_workspace, result):
    if_older = result.set_index("donor_id")["if_older"]
    assert if_older["B"] == pytest.approx(get_score(cookbook_workspace, "A"), abs=1e-5)


def check_scorecard_points(cookbook_workspace, result):
    assert re.fullmatch(
        r"under [\d.]+\n([\d.]+ to under [\d.]+\n)+[\d.]+ or more\nnot recorded", "\n".join(result["value"])
    )
    lower_bounds = result["value"].str.extract(r"^([\d.]+)")[0].astype(float)
    points_at_50 = result["points"][lower_bounds <= 50].iloc[-1]
    assert points_at_50 == pytest.approx(
        fetch_value(cookbook_workspace, "select contribution from scores.reasons where donor_id = 'A'")
    )


def check_campaign_returns(_, result):
    assert result.iloc[:, :6].to_numpy().tolist() == [["spring", 2, 1, 25, 1.5, 23.5]]


def check_lapsed_donors(_, result):
    assert result[["donor_id", "given"]].to_numpy().tolist() == [["C", 100], ["B", 10]]


def check_data_problems(_, result):
    assert list(result["donors"]) == [1, 1]
    assert 'age "n/a?" is unmapped' in list(result["problem"])


CHECKS = [check for name, check in list(globals().items()) if name.startswith("check_")]


@pytest.mark.parametrize(("question", "check"), list(zip(QUERIES, CHECKS, strict=True)))
def test_cookbook_query_returns_expected_result(cookbook_workspace, question, check):
    check(cookbook_workspace, cookbook_workspace.sql(QUERIES[question]))


def test_score_is_reproducible_from_scorecard_tables(demo_workspace):
    manual_score_query = """
        with bins as (from scores.donor_bins where list_name = 'main' and donor_id = 'D00042'), terms as (
            select points from models.base_points semi join bins using (model_id)
            union all select points from models.scorecard semi join bins using (model_id, column_name, bin)
            union all select points from models.scorecard_pairs as pairs
            join bins as x on (x.model_id, x.column_name, x.bin) = (pairs.model_id, column_x, bin_x)
            join bins as y on (y.column_name, y.bin) = (column_y, bin_y)
        ) select 1 / (1 + exp(-sum(points))) from terms"""
    scored = fetch_value(
        demo_workspace, "select score from scores.latest where list_name = 'main' and donor_id = 'D00042'"
    )
    assert fetch_value(demo_workspace, manual_score_query) == pytest.approx(scored, abs=1e-5)


def test_sql_reference_is_up_to_date(census_workspace):
    page = sql_reference.PAGE.read_text(encoding="utf-8")
    assert page == sql_reference.render_reference(census_workspace), "Run `python -m docs.sql_reference`."
