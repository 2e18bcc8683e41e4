"""Giving features, asks, and gifts matched back to campaigns. Every donor and gift is made up."""

from datetime import date, datetime, timedelta

import pandas as pd
import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from scoring import AlmonerError
from scoring.storage import Database
from tests.conftest import copy_workspace
from tests.support import CharityDriver, fetch_rows, fetch_value, write_settings

START = date(2024, 1, 1)


def get_date(day_offset):
    return START + timedelta(day_offset)


def travel_to_day(day_offset):
    return time_machine.travel(
        datetime.combine(get_date(day_offset), datetime.min.time()).replace(hour=12).astimezone()
    )


def import_gift_tuples(workspace, *gifts, **options):
    """Import `gifts`, each a donor id, a day offset, an amount and optionally an appeal code and a type."""
    table = [
        (donor, get_date(day_offset), amount, *optional, *[None] * (2 - len(optional)))
        for donor, day_offset, amount, *optional in gifts
    ]
    return workspace.import_gifts(pd.DataFrame(table, columns=["id", "date", "amount", "appeal", "type"]), **options)


@pytest.fixture(scope="module")
def mailed_workspace(trained_workspace, tmp_path_factory):
    """Two campaigns to five households, 40 days apart, with windows of 60 days. Tests must not modify it."""
    directory = tmp_path_factory.mktemp("mailed")
    charity = CharityDriver(copy_workspace(trained_workspace, directory / "workspace"), directory)
    with travel_to_day(0):
        charity.import_and_score(
            "1,Ann Madeup,1 Oak St", "2,Bo Madeup,1 Oak St,30", *(f"{n},Di No{n},{n} Elm St" for n in "3456")
        )
        charity.select_and_export("spring")
    with travel_to_day(40):
        charity.select_and_export("summer")
    with travel_to_day(200):
        import_gift_tuples(
            charity.workspace,
            *[("2", -1, 500), ("2", 0, 10), ("1", 39, 20)],
            *[("3", 45, 30), ("4", 45, 40, "SPRING"), ("5", 99, 50), ("6", 100, 60)],
            *[("6", 10, 7, None, "Recurring Gift Payment"), ("5", 10, 8, "spring", "Recurring Gift Payment")],
        )
    return charity.workspace


@pytest.fixture(scope="module")
def warehouse(mailed_workspace, tmp_path_factory):
    with Database(
        copy_workspace(mailed_workspace, tmp_path_factory.mktemp("features") / "copy").path / "warehouse.duckdb"
    ) as db:
        yield db


def test_gift_is_credited_once_to_its_household_within_response_window(mailed_workspace):
    outcomes = "select campaign, donor_id, amount from giving.outcomes where responded and is_complete order by all"
    assert fetch_rows(mailed_workspace, outcomes) == [
        *[("spring", "1", 30), ("spring", "4", 40), ("spring", "5", 8)],
        *[("summer", "3", 30), ("summer", "5", 50)],
    ]
    returns = "select letters, cost, response, revenue, net, revenue_per_cost from giving.returns where campaign = $c"
    assert fetch_rows(mailed_workspace, returns, c="spring") == [(5, 3.75, 0.6, 78, 74.25, 20.8)]
    assert fetch_rows(
        mailed_workspace, "select letters, net from giving.profit_curve where campaign = 'spring' order by 1"
    )[-1] == (
        5,
        74.25,
    )


def test_features_use_only_gifts_and_campaigns_before_the_date(mailed_workspace):
    features = (
        mailed_workspace.sql("from giving.features($as_of) where donor_id = '2'", as_of=get_date(365)).iloc[0].to_dict()
    )
    assert features == {
        "list_name": "main",
        "donor_id": "2",
        "days_since_last_gift": 365,
        "days_since_first_gift": 366,
        "gift_count": 2,
        "gifts_last_year": 1,
        "gifts_last_3_years": 2,
        "recurring_gifts": 0,
        "appeal_gifts": 0,
        "total_amount": 510,
        "mean_amount": 255,
        "largest_amount": 500,
        "last_amount": 10,
        "amount_last_year": 10,
        "giving_trend": -490 / 510,
        "campaigns_mailed": 2,
        "campaigns_answered": 1,
    }
    counts_query = "select donor_id, gift_count, campaigns_mailed from giving.features($as_of)"
    assert fetch_rows(mailed_workspace, counts_query, as_of=get_date(0)) == [("2", 1, 0)]


def build_gifts_strategy(days):
    gift = st.tuples(st.sampled_from("123456"), days, st.integers(1, 99), st.sampled_from([None, "spring", "later"]))
    return st.lists(gift, min_size=1, max_size=8)


@settings(max_examples=25)
@given(
    st.integers(0, 120),
    build_gifts_strategy(st.integers(-800, -1)),
    build_gifts_strategy(st.integers(0, 70)),
    st.none() | st.integers(0, 9),
)
def test_later_gifts_and_campaigns_do_not_change_earlier_features(
    warehouse, cutoff, earlier_gifts, later_gifts, export_offset
):
    def insert_gifts(gifts):
        table = [
            {"donor_id": donor_id, "gift_date": get_date(cutoff + offset), "amount": amount, "appeal_code": code}
            for donor_id, offset, amount, code in gifts
        ]
        defaults = {"list_name": "main", "kind": "received", "is_recurring": False, "taken_back": 0, "rate": 1}
        warehouse.insert_rows("giving.ledger", table, **defaults)

    def fetch_features():
        return warehouse.fetch_rows("from giving.features($as_of) order by donor_id", as_of=get_date(cutoff))

    warehouse.execute("begin")
    try:
        insert_gifts(earlier_gifts)
        before = fetch_features()
        insert_gifts(later_gifts)
        campaign = warehouse.fetch_row("from outreach.campaigns") | {
            "campaign_id": 9,
            "selected_date": get_date(cutoff - 20),
        }
        campaign |= {"campaign": "later", "appeal_code": "later"}
        campaign["exported_date"] = None if export_offset is None else get_date(cutoff + export_offset)
        warehouse.insert_rows("outreach.campaigns", [campaign])
        members = "select * replace (9 as campaign_id) from outreach.members where campaign_id = 1"
        warehouse.execute(f"insert into outreach.members {members}")
        assert before
        assert fetch_features() == before
    finally:
        warehouse.execute("rollback")


def test_asks_follow_past_gifts_within_the_limits(charity):
    workspace = charity.workspace
    charity.import_and_score(*(f"{n},Di No{n},{n} Elm St" for n in "123456"))
    write_settings(workspace, "[outreach]\nleast_ask = 8\nmost_ask = 1000")
    charity.import_suppressions("id", "6", reason="do-not-profile")
    assert set(fetch_rows(workspace, "select ask_low, ask, ask_high from giving.asks")) == {(8, 15, 20)}
    gifts_with_outlier = [("1", 0, 30), ("1", 1, 42), ("1", 2, 40), ("1", 3, 900)]
    import_gift_tuples(workspace, *gifts_with_outlier, ("2", 0, 2), ("3", 0, 1e6), ("6", 0, 300))
    assert fetch_rows(workspace, "select ask_low, ask, ask_high from giving.asks order by donor_id") == [
        *[(45, 70, 90), (8, 15, 20), (500, 750, 1000)],
        *[(30, 45, 60)] * 3,
    ]
    assert fetch_rows(workspace, "select donor_id from giving.features(today()) order by 1") == [("1",), ("2",), ("3",)]


def test_lift_interval_matches_newcombe_method(warehouse):
    """56 of 70 against 48 of 80, from the Wilson intervals that SciPy gives."""
    warehouse.execute(
        "create temp view trial as select 'a' as campaign, n >= 70 as is_control, n < 56 or n >= 102 as responded, "
        "10 * responded::int as amount from range(150) as numbers (n)"
    )
    lift = warehouse.fetch_row("from giving.lift('trial')")
    treated, control = (binomtest(*counts).proportion_ci(method="wilson") for counts in ((56, 70), (48, 80)))
    low = 0.2 - ((0.8 - treated.low) ** 2 + (control.high - 0.6) ** 2) ** 0.5
    high = 0.2 + ((treated.high - 0.8) ** 2 + (0.6 - control.low) ** 2) ** 0.5
    assert (lift["response_lift_low"], lift["response_lift_high"]) == pytest.approx((low, high), abs=1e-6)
    margin = 1.959964 * 10 * (0.8 * 0.2 / 69 + 0.6 * 0.4 / 79) ** 0.5
    assert (lift["amount_lift_low"], lift["amount_lift_high"]) == pytest.approx((2 - margin, 2 + margin))


def render_campaign_report(workspace, campaign=None):
    return workspace.report("campaign", campaign=campaign).page.read_text(encoding="utf-8")


def test_campaign_report_tracks_selection_export_and_gifts(charity, open_page):
    workspace, name = charity.workspace, "<b>May/1"
    with travel_to_day(0):
        charity.import_and_score(*(f"{n},Di No{n},{n} Elm St,{20 + n}" for n in range(50)))
        with pytest.raises(AlmonerError, match="has no campaign"):
            render_campaign_report(workspace)
        workspace.select(name, letters=40, control=0.2)
        assert all(
            phrase in render_campaign_report(workspace)
            for phrase in ("No gifts have been imported", "Not exported", "Still open")
        )
        pulled, *mailed_ids = (id_ for (id_,) in fetch_rows(workspace, "select donor_id from outreach.letters"))
        charity.import_suppressions("id", pulled)
        assert fetch_rows(workspace, "select letters, pulled from giving.returns") == [(39, 1)]
        charity.export_campaign(name)
    control = fetch_value(workspace, "select min(donor_id) from giving.outcomes where is_control")
    with travel_to_day(10):
        import_gift_tuples(workspace, (pulled, 1, 100), (control, 2, 5), *((donor, 3, 10) for donor in mailed_ids[:29]))
    returns = "select letters, pulled, revenue, mailed_households, mailed_responses, control_response, added_net"
    metrics = fetch_rows(workspace, f"{returns} from giving.returns join giving.lifts using (campaign)")
    assert metrics == [(39, 1, 290, 40, 30, 0.1, 390 - 40 * 0.5 - 39 * 0.75)]
    with travel_to_day(70):
        workspace.score()
        assert "Gifts may be missing" in render_campaign_report(workspace)
        import_gift_tuples(workspace, ("stranger", 65, 1))
        page = render_campaign_report(workspace)
    assert "Gifts may be missing" not in page
    assert "Forecast" not in page
    for width in (375, 1200):
        rendered_page = open_page(page, width)
        assert rendered_page.inner_text("h1") == "“<b>May/1” brought in $290"
        assert "clearly raised the response" in rendered_page.inner_text("header")
        assert "clearly repaid their cost" in rendered_page.inner_text("header")


def test_only_letters_selected_by_response_model_have_forecast(mailed_workspace, tmp_path):
    workspace = copy_workspace(mailed_workspace, tmp_path / "copy")
    with Database(workspace.path / "warehouse.duckdb") as db:
        db.execute("update outreach.members set score = 0.25, expected_gift = 5 where household_rank <= 2")
    workspace.score()
    forecasts = (
        "select basis, sum(forecast_revenue) from giving.deciles where campaign = 'summer' group by 1 order by 1"
    )
    assert fetch_rows(workspace, forecasts) == [("census", None), ("results", 10)]
    curve = "select forecast_net from giving.profit_curve where campaign = 'summer' order by step"
    assert fetch_rows(workspace, curve) == [(4.25,), (8.5,), (None,), (None,), (None,)]
    page = render_campaign_report(workspace)
    assert all(phrase in page for phrase in ("“summer”", "Forecast against actual", "Response by census score"))
    assert "“spring” brought in $78" in render_campaign_report(workspace, "spring")
    with pytest.raises(AlmonerError, match='Did you mean "spring"'):
        render_campaign_report(workspace, "sprung")
