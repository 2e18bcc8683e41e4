"""Selection by expected net revenue. Every donor and gift is simulated."""

import csv
import json
import re
import shutil

import pandas as pd
import pytest

from scoring import AlmonerError
from scoring.models import reasons
from scoring.reporting import top_reasons
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, hash_workspace_files, read_email, write_settings
from tests.targets.test_appeal_responses import OUTCOME_HEADERS, build_current_list, simulate_appeal
from tests.targets.test_gift_log import DONOR_COUNT, simulate_gift_log

LETTERS_QUERY = "select donor_id from outreach.letters where campaign = 'spring' order by household_rank"
RECOMMENDED_QUERY = "select donor_id from scores.latest where is_recommended order by rank"


def add_addresses(donors):
    return donors.assign(Name="Made Up " + donors.ID, Address=[f"{index + 1} Oak St" for index in range(len(donors))])


@pytest.fixture(scope="module")
def mixed_workspace(trained_workspace, tmp_path_factory):
    """A response model ranks all but P0 to P9, and the census recommends P0 to P4. Shared: do not modify."""
    workspace = copy_workspace(trained_workspace, tmp_path_factory.mktemp("mixed") / "workspace")
    workspace.import_results(simulate_appeal(), *OUTCOME_HEADERS)
    workspace.import_list(add_addresses(build_current_list()))
    workspace.nightly()
    return workspace


@pytest.fixture
def mutable_workspace(mixed_workspace, tmp_path):
    return copy_workspace(mixed_workspace, tmp_path / "own")


def extract_texts(rendered, show, width=375):
    """Return the text of the page, the HTML email, the plain-text email and the subject."""
    message = read_email(rendered.email)
    pages = rendered.page.read_text(), message.get_body(("html",)).get_content()
    page_texts = [show(html, width).inner_text("body") for html in pages]
    return *page_texts, message.get_body(("plain",)).get_content(), message["Subject"]


def test_budget_selects_profitable_letters_then_census_recommendations(mutable_workspace, run_cli):
    latest = mutable_workspace.sql("from scores.latest order by rank")
    profitable, recommended_ids = latest[latest.expected_net > 0], fetch_rows(mutable_workspace, RECOMMENDED_QUERY)
    assert [donor_id for (donor_id,) in recommended_ids[len(profitable) :]] == ["P0", "P1", "P2", "P3", "P4"]

    selection = mutable_workspace.select("spring", letters=len(profitable) + 2)
    assert fetch_rows(mutable_workspace, LETTERS_QUERY) == recommended_ids[: len(profitable) + 2]
    assert (selection.by_results, selection.unused_letters) == (len(profitable), 0)
    assert selection.expected_net == pytest.approx(profitable.expected_net.sum())
    assert selection.expected_gifts == pytest.approx(profitable.score.sum())
    assert selection.expected_hits == pytest.approx(latest.score[latest.donor_id.isin(["P0", "P1"])].sum())

    output = run_cli(mutable_workspace, "select", "spring", "--budget", 7500, "--replace").stdout
    assert fetch_rows(mutable_workspace, LETTERS_QUERY) == recommended_ids
    assert f"allows {10_000 - len(recommended_ids):,} more letters" in output
    assert f"${profitable.expected_net.sum():,.2f} net" in output
    assert dict(fetch_rows(mutable_workspace, "select step, removed from outreach.waterfall where removed")) == {
        "loses money": (latest.expected_net <= 0).sum(),
        "not chosen": 5,
    }
    snapshot_query = "select donor_id, expected_gift from {} semi join outreach.letters using (donor_id) order by 1"
    assert fetch_rows(mutable_workspace, snapshot_query.format("outreach.members")) == fetch_rows(
        mutable_workspace, snapshot_query.format("scores.latest")
    )


def test_cost_per_letter_determines_profitable_count(mixed_workspace):
    for cost in (0.1, 3):
        profitable = fetch_value(
            mixed_workspace, "select count(*) from scores.latest where expected_gift > $cost", cost=cost
        )
        assert mixed_workspace.select("spring", cost=cost, letters=2000, dry_run=True).by_results == profitable


def test_household_keeps_highest_priority_member_across_bases(mutable_workspace, run_cli):
    ranked = [
        donor_id
        for (donor_id,) in fetch_rows(
            mutable_workspace, "select donor_id from scores.latest where basis = 'results' order by rank"
        )
    ]
    top_id, bottom_id = ranked[0], ranked[-1]
    donors = add_addresses(build_current_list()).set_index("ID")
    donors.loc[["P0", top_id], "Address"] = "1 Shared Rd"
    donors.loc[["P1", bottom_id], "Address"] = "2 Shared Rd"
    mutable_workspace.import_list(donors.reset_index())
    mutable_workspace.score()
    mutable_workspace.select("spring")
    shared_address_query = "select donor_id from outreach.letters where address like '%Shared%' order by address"
    assert fetch_rows(mutable_workspace, shared_address_query) == [(top_id,), ("P1",)]
    output = {donor_id: run_cli(mutable_workspace, "why", donor_id).stdout for donor_id in (top_id, ranked[-2], "P2")}
    net = fetch_value(mutable_workspace, "select expected_net from scores.latest where rank = 1")
    assert re.search(rf"rank 1: .* chance of a gift .* \${net:,.2f} net", output[top_id])
    assert "a letter would lose money" in output[ranked[-2]]
    assert "not mailed: not expected to repay a letter" in output[ranked[-2]]
    assert "high income" in output["P2"]
    assert "gift" not in output["P2"]


def test_why_rank_matches_view_after_list_changes(mutable_workspace):
    for _ in range(2):
        for donor_id, rank in fetch_rows(
            mutable_workspace, "select donor_id, rank from scores.latest where donor_id in ('P3', 'P8', 'P99')"
        ):
            assert mutable_workspace.why(donor_id)[0].score["rank"] == rank
        mutable_workspace.import_list(add_addresses(build_current_list())[:700], accept=True)


@pytest.mark.parametrize("width", [375, 1200])
def test_report_compares_net_revenue_with_mailing_everyone(mixed_workspace, open_page, width):
    latest = mixed_workspace.sql("from scores.latest where basis = 'results'")
    profitable = latest[latest.is_recommended]
    page, *emails, subject = extract_texts(mixed_workspace.report(), open_page, width)
    for text in (page, *emails):
        assert f"Write to {len(profitable) + 5:,} households" in text
        assert f"{profitable.score.sum():,.0f} gifts worth ${profitable.expected_gift.sum():,.0f}" in text
        assert f"all 1,490 would net ${latest.expected_net.sum():,.0f}" in text
        assert "5 letters, for $3.75, would go to people whom your results cannot score" in text
    assert f"${profitable.expected_net.sum():,.0f} net expected from {len(profitable):,} of them" in subject
    assert f"${1000 * mixed_workspace.verdicts()['main']['model_net']:,.0f}" in page


def test_report_renders_without_census_columns_or_addresses(mutable_workspace, open_page):
    mutable_workspace.import_list(simulate_appeal(300).drop(columns=OUTCOME_HEADERS), accept=True)
    [rendered] = mutable_workspace.nightly().files
    page, *others = extract_texts(rendered, open_page)
    assert "This list has no addresses" in page
    for text in (page, *others):
        assert " net" in text
        assert not re.search("high (earner|income)", text)

    write_settings(mutable_workspace, "[outreach]\ncost_per_letter = 500\n")
    mutable_workspace.import_list(add_addresses(simulate_appeal(300).drop(columns=OUTCOME_HEADERS)))
    page, _, _, subject = extract_texts(mutable_workspace.nightly().files[0], open_page)
    assert "is expected to repay a letter that costs $500.00" in page
    assert "0 letters recommended" in subject
    with pytest.raises(AlmonerError, match=r"loses money 300\. No letter is expected to pay"):
        mutable_workspace.select("spring", budget=10_000)


def test_report_states_that_response_model_was_rejected(mutable_workspace, open_page):
    write_settings(mutable_workspace, "[outreach]\ncost_per_letter = 0\n")
    page, html, plain, _ = extract_texts(mutable_workspace.nightly().files[0], open_page)
    for text in (page, html, plain):
        assert "did not beat mailing everyone" in text
        assert "should reach a high earner" in text
    assert mutable_workspace.select("spring", letters=1400).letters == 1400


def test_income_template_overrides_do_not_apply_to_response_lists(mutable_workspace):
    for name in ("outreach.html.j2", "email/subject.txt.j2"):
        (mutable_workspace.path / "templates" / name).parent.mkdir(exist_ok=True, parents=True)
        (mutable_workspace.path / "templates" / name).write_text("{{ report.letters.mailing.hits }} high earners")
    (mutable_workspace.path / "templates" / "page.css").write_text("/* ours */")
    assert "/* ours */" in mutable_workspace.report().page.read_text()
    (mutable_workspace.path / "templates" / "net_outreach.html.j2").write_text("Net {{ report.all_letters }}")
    assert mutable_workspace.report().page.read_text() == f"Net {len(fetch_rows(mutable_workspace, RECOMMENDED_QUERY))}"


def test_dry_run_writes_no_template_cache(mutable_workspace):
    shutil.rmtree(mutable_workspace.path / ".compiled")
    before = hash_workspace_files(mutable_workspace)
    mutable_workspace.nightly(dry_run=True)
    assert hash_workspace_files(mutable_workspace) == before


def test_write_back_matches_latest_and_unscored_views(mutable_workspace, tmp_path):
    donors = add_addresses(build_current_list()).assign(**{"Do not mail": "", "Do not profile": ""})
    donors.loc[20:60, "Do not mail"], donors.loc[50:70, "Do not profile"], donors.loc[9, "Age"] = "Y", "Y", None
    mutable_workspace.import_list(donors)
    mutable_workspace.score()
    mutable_workspace.import_suppressions(pd.DataFrame({"ID": [f"P{index}" for index in range(100, 120)]}))
    mutable_workspace.import_suppressions(pd.DataFrame({"ID": ["P130"]}), reason="do-not-profile")
    views = mutable_workspace.sql(
        "select * exclude (run_id, expected_gift) from (from scores.latest union all by name "
        "select * rename (reason as unscored_reason), false as is_recommended from scores.unscored) "
        "order by rank, donor_id"
    )
    assert views.unscored_reason.nunique() == 2
    written = pd.read_parquet(mutable_workspace.write_back(tmp_path / "scores.parquet"))
    pd.testing.assert_frame_equal(written, views[written.columns].astype(written.dtypes), atol=1e-4)


def test_write_back_includes_expected_net_and_rejects_table_without_it(mixed_workspace, tmp_path):
    url = f"sqlite:///{tmp_path}/crm.db"
    written = pd.read_csv(mixed_workspace.write_back(tmp_path / "scores.csv"))
    latest = mixed_workspace.sql("from scores.latest order by rank")
    assert written.expected_net.tolist() == pytest.approx(latest.expected_net.tolist(), abs=1e-4, nan_ok=True)
    written.drop(columns="expected_net")[:1].to_sql("almoner_scores", url, index=False)
    with pytest.raises(AlmonerError, match="has no column for expected_net"):
        mixed_workspace.write_back(url)
    assert len(pd.read_sql("almoner_scores", url)) == 1


@pytest.mark.parametrize("fixture", ["mixed_workspace", "demo_workspace"])
def test_top_reasons_match_largest_contributions_in_view(fixture, request, monkeypatch):
    workspace = request.getfixturevalue(fixture)
    monkeypatch.setattr(top_reasons, "BATCH_CELLS", 40_000 if fixture == "demo_workspace" else 2000)
    monkeypatch.setattr(reasons, "MIN_ROWS_TO_MERGE", 2000)
    top = workspace.top_reasons().set_index("donor_id")
    view = workspace.sql(
        "select *, row_number() over (partition by donor_id order by abs(contribution) desc) as position "
        "from scores.reasons where list_name = 'main' and contribution::float != 0"
    )
    assert sorted(top.index) == sorted(set(view.donor_id))
    by_column = view.set_index(["donor_id", "column_name"]).contribution
    for position in (1, 2, 3):
        actual = top[top[f"reason_{position}"].notna()]
        contributions, expected = (
            actual[f"contribution_{position}"],
            view[view.position == position].set_index("donor_id").contribution,
        )
        assert set(actual.index) == set(expected.index)
        assert (contributions.abs() - expected.abs()).abs().max() < 1e-4
        assert (
            abs(contributions.to_numpy() - by_column[list(actual[f"column_{position}"].items())].to_numpy()).max()
            < 1e-4
        )
        assert actual[f"reason_{position}"].str.endswith("(raises the score)").equals(contributions > 0)


def test_write_back_reasons_match_why(mixed_workspace, run_cli, tmp_path):
    assert run_cli(mixed_workspace, "write-back", tmp_path / "scores.csv", "--reasons").exit_code == 0
    written = list(csv.DictReader((tmp_path / "scores.csv").read_text(encoding="utf-8").splitlines()))
    assert [int(row["rank"]) for row in written] == list(range(1, 1501))
    assert list(written[0])[-4:] == ["expected_net", "reason_1", "reason_2", "reason_3"]
    for row in (written[0], written[700], written[-1]):
        strongest = max(mixed_workspace.reasons(row["donor_id"]), key=lambda reason: abs(reason.contribution))
        assert row["reason_1"].startswith(f"{strongest.words} (")
    assert (written[-1]["reason_1"], written[-1]["reason_2"]) == ("aged 20 (lowers the score)", "")


def test_asks_are_fixed_at_selection_and_exported_last(charity, run_cli, write_file):
    write_settings(charity.workspace, '[outreach]\nseeds = [{name = "Made Up Seed", address = "1 Seed St"}]')
    charity.import_and_score("1,Ann Madeup,1 Oak St", "2,Bo Notreal,2 Elm St")
    charity.workspace.import_gifts(write_file("id,date,amount\n1,2020-01-05,100\n2,2020-01-06,20\n", "gifts.csv"))
    charity.workspace.select("spring", letters=2)
    first = charity.export_campaign()
    assert list(first[0])[7:] == ["appeal_code", "ask_low", "ask", "ask_high"]
    asks = [[letter[key] for key in ("donor_id", "ask_low", "ask", "ask_high")] for letter in first]
    assert asks == [["1", "100", "150", "200"], ["2", "20", "30", "40"], ["SEED-1", "20", "30", "40"]]
    charity.workspace.import_gifts(write_file("id,date,amount\n2,2020-03-01,900\n2,2020-04-01,900\n", "gifts.csv"))
    assert charity.export_campaign() == first
    records = json.loads(run_cli(charity.workspace, "why", "2", "--all").stdout)
    assert sorted(gift["amount"] for gift in records["giving.ledger"]) == [20, 900, 900]


def test_bad_address_is_pulled_until_flag_is_cleared(charity, write_file):
    def import_donors(address, flag):
        header = "id,name,address,age,bad address"
        charity.workspace.import_list(
            write_file(f"{header}\n1,Ann Madeup,{address},50,{flag}\n2,Bo Made,2 Elm St,50,\n"), accept=True
        )

    def export_donor_ids():
        return [letter["donor_id"] for letter in charity.export_campaign()]

    import_donors("1 Oak St", "")
    charity.workspace.score()
    charity.workspace.select("spring", letters=2)
    import_donors("1 Oak St", "Y")
    assert export_donor_ids() == ["2"]
    assert "Ann Madeup" in (charity.directory / "mail-pull.csv").read_text()
    assert fetch_rows(charity.workspace, "select donor_id, reason from outreach.pull_list") == [("1", "bad address")]
    import_donors("9 New Rd", "")
    assert export_donor_ids() == ["2"]
    import_donors("1 Oak Street", "")
    assert export_donor_ids() == ["1", "2"]


def test_write_back_applies_new_suppression_file(mutable_workspace, tmp_path):
    [(first,), (second,), *_] = fetch_rows(mutable_workspace, RECOMMENDED_QUERY)
    (mutable_workspace.path / "stop.csv").write_text(f"id\n{first}\n")
    write_settings(mutable_workspace, '[suppressions]\nfiles = ["stop.csv"]')
    mutable_workspace.write_back(tmp_path / "scores.csv", reasons=True)
    written = pd.read_csv(tmp_path / "scores.csv", index_col="donor_id").is_recommended
    assert (written[first], written[second]) == (False, True)


def test_erasure_removes_name_from_reports_and_later_nights(mutable_workspace):
    donors = add_addresses(build_current_list()).replace(
        {"Made Up " + fetch_rows(mutable_workspace, RECOMMENDED_QUERY)[0][0]: "Zyx Qwvu"}
    )
    mutable_workspace.import_list(donors)
    assert "Zyx Qwvu" in mutable_workspace.nightly().files[0].page.read_text()
    mutable_workspace.erase(fetch_rows(mutable_workspace, RECOMMENDED_QUERY)[0][0])
    mutable_workspace.import_list(donors)
    mutable_workspace.nightly()
    files = [path for path in mutable_workspace.path.rglob("*") if path.is_file()]
    assert [path for path in files if b"Qwvu" in path.read_bytes()] == []


def test_gift_reasons_use_currency_and_plural_forms(trained_workspace, tmp_path):
    workspace = copy_workspace(trained_workspace, tmp_path / "logged")
    write_settings(workspace, '[outreach]\ncurrency = "£"')
    workspace.import_list(pd.DataFrame({"id": range(DONOR_COUNT), "age": 50}))
    workspace.import_gifts(gifts := simulate_gift_log())
    workspace.score()
    donor_id, amount = gifts.drop_duplicates("donor_id", keep=False).iloc[0][["donor_id", "amount"]]
    output = {reason.words for reason in workspace.reasons(str(donor_id))}
    assert {"1 gift in all", f"has given £{amount:.0f} in all", "0 recurring gifts"} <= output


@pytest.mark.parametrize("first", [45658, 20250101])
def test_appeal_import_parses_serial_and_compact_dates(workspace, first):
    days = [first + index % 28 for index in range(56)]
    table = {"Last Gift Date": days, "Given to date": days, "Gave": [1, 0] * 28, "Gift": [10, 0] * 28}
    workspace.import_results(pd.DataFrame(table), "Gave", "Gift")
    assert fetch_rows(workspace, "select kind from results.columns order by position") == [("date",), ("number",)]
    assert fetch_value(workspace, "select max(inputs[1]) from results.letters") == 27
