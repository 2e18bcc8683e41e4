"""Campaign selection and export."""

import json
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scoring import AlmonerError
from scoring.outreach.sizing import MailingLimits, compute_detectable_lift
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, hash_workspace_files, write_settings

LETTERS_QUERY = "select donor_id from outreach.letters where campaign = 'spring' order by household_rank"


def test_select_without_limit_mails_recommended_households(scored_workspace):
    recommended = fetch_rows(scored_workspace, "select donor_id from scores.latest where is_recommended order by rank")
    assert scored_workspace.select("spring").letters == len(recommended)
    assert fetch_rows(scored_workspace, LETTERS_QUERY) == recommended


def test_limit_applies_after_exclusions_and_waterfall_sums(charity):
    charity.import_and_score(
        *(
            "dead,A One,1 A St,50,Y,Y",
            "out,B Two,2 A St,50,Y",
            "homeless,C Three,",
            "b,D Four,4 A St",
            "a,E Five,5 A St",
        ),
        *("mate,F Six,5 A St,30", "young,G Seven,7 A St,30", "youngest,H Eight,8 A St,20"),
    )
    selection = charity.workspace.select("spring", budget=0.3, cost=0.1)
    assert fetch_rows(charity.workspace, LETTERS_QUERY) == [("a",), ("b",), ("young",)]
    assert fetch_rows(
        charity.workspace, "select step, removed, remaining from outreach.waterfall where removed or not position"
    ) == [
        ("on the list", 0, 8),
        ("deceased", 1, 7),
        ("opted out", 1, 6),
        ("no address", 1, 5),
        ("same household", 1, 4),
        ("not chosen", 1, 3),
    ]
    assert selection.cost == pytest.approx(0.3)


@given(
    budget_cents=st.integers(0, 10**6),
    cost=st.integers(1, 500),
    control=st.floats(0, 0.9),
    seeds=st.integers(0, 3),
    eligible=st.integers(0, 5000),
)
def test_allocation_fills_budget_without_exceeding_it(budget_cents, cost, control, seeds, eligible):
    budget = float(Decimal(budget_cents) / 100)
    letters, controls = MailingLimits(None, budget, float(Decimal(cost) / 100), control, seeds).allocate_households(
        eligible, 0
    )
    assert letters == 0 or (letters + seeds) * cost <= budget_cents
    assert (letters + seeds + 1) * cost > budget_cents or letters + controls == eligible
    assert controls >= 0
    assert abs(controls - control * (letters + controls)) <= 1


def test_control_group_is_uniform_reproducible_and_not_mailed(scored_workspace, tmp_path):
    workspace_copy = copy_workspace(scored_workspace, tmp_path / "twin")
    selection, _ = (
        workspace.select("spring", letters=1800, control=0.1) for workspace in (scored_workspace, workspace_copy)
    )
    control_query = "select household_rank, donor_id from outreach.members where is_control order by 1"
    controls = fetch_rows(scored_workspace, control_query)
    assert (selection.letters, len(controls), len(fetch_rows(scored_workspace, LETTERS_QUERY))) == (1800, 200, 1800)
    assert controls == fetch_rows(workspace_copy, control_query)
    assert not {(donor_id,) for _, donor_id in controls} & set(fetch_rows(scored_workspace, LETTERS_QUERY))
    assert stats.kstest([rank / 2000 for rank, _ in controls], "uniform").pvalue > 0.01


def test_detectable_lift_has_80_percent_power():
    letters, controls, rate = 20_000, 5000, 0.02
    lifted = rate + compute_detectable_lift(letters, controls, rate)
    mailed = stats.binom.rvs(letters, lifted, size=20_000, random_state=0)
    control_responses = stats.binom.rvs(controls, rate, size=20_000, random_state=1)
    pooled = (mailed + control_responses) / (letters + controls)
    z = (mailed / letters - control_responses / controls) / (
        pooled * (1 - pooled) * (1 / letters + 1 / controls)
    ) ** 0.5
    assert (z > 1.96).mean() == pytest.approx(0.8, abs=0.015)


def test_campaign_snapshot_is_unchanged_and_opt_outs_are_pulled(charity):
    charity.import_and_score(
        "1,Ann Madeup,1 Oak St", "2,Bo Madeup,1 Oak St,30", "3,Cy Made,3 Ash St", "4,Di Made,4 Yew St"
    )
    assert charity.select_and_export() == {"1": "Ann and Bo Madeup", "3": "Cy Made", "4": "Di Made"}
    original_letters = fetch_rows(charity.workspace, "from outreach.letters order by donor_id")
    charity.import_and_score("1,Ann Madeup,1 Oak St,20,,Y", "4,Di Changed,9 New Rd,20", "5,Ed New,5 Fir St")
    charity.import_suppressions("name,address", "Cy Made,3 Ash Street")
    assert fetch_rows(charity.workspace, "from outreach.letters order by donor_id") == original_letters
    assert {letter["donor_id"]: letter["addressee"] for letter in charity.export_campaign()} == {
        "2": "Bo Madeup",
        "4": "Di Made",
    }
    assert fetch_rows(charity.workspace, "select donor_id, reason from outreach.pull_list order by 1") == [
        ("1", "deceased"),
        ("3", "opted out"),
    ]
    assert "Ann and Bo Madeup" in (charity.directory / "mail-pull.csv").read_text()
    assert "2 letters to pull" in charity.workspace.report().page.read_text()


def test_cooldown_applies_to_campaigns_but_not_drafts_or_dry_runs(charity):
    charity.import_and_score("1,Ann Madeup,1 Oak St", "2,Bo Notreal,2 Elm St,30")
    charity.workspace.report()
    before = hash_workspace_files(charity.workspace)
    charity.workspace.select("spring", letters=1, dry_run=True)
    assert hash_workspace_files(charity.workspace) == before
    charity.workspace.select("spring", letters=2)
    with pytest.raises(AlmonerError, match="already exists"):
        charity.workspace.select("spring", letters=1)
    charity.workspace.select("spring", letters=1, replace=True)
    charity.import_and_score("1,Ann Madeup,9 New Rd", "2,Bo Notreal,2 Elm St,30", "3,Cy Lodger,1 Oak Street")
    assert charity.select_and_export("summer").keys() == {"2"}
    with pytest.raises(AlmonerError, match="has been exported"):
        charity.workspace.select("summer", letters=1, replace=True)
    with pytest.raises(AlmonerError, match="no letters: mailed recently 3"):
        charity.select_and_export("autumn")
    write_settings(charity.workspace, "[outreach]\nrest_days = 0")
    assert len(charity.select_and_export("autumn")) == 3


def test_export_has_only_mail_fields_and_strips_formulas(charity):
    write_settings(
        charity.workspace, '[outreach]\nseeds = [{name = "Made Up Seed", address = "1 Seed St", postal_code = "00501"}]'
    )
    charity.import_and_score('007,=1+1,"@1 Oak St\nFlat 2"', "8,-Ann O'Made,+2 Elm St,50,,,Madeup,02100")
    assert charity.workspace.select("spring", budget=2.25, appeal_code="=S27").letters == 2
    letters = [list(letter.values()) for letter in charity.export_campaign()]
    assert letters == [
        ["8", "Ann O'Made", "Dear Ann", "2 Elm St", "Madeup", "", "02100", "S27"],
        ["007", "1+1", "Dear 1+1", "1 Oak St, Flat 2", "Madeup", "", "02138", "S27"],
        ["SEED-1", "Made Up Seed", "Dear Made Up Seed", "1 Seed St", "", "", "00501", "S27"],
    ]
    sheet = openpyxl.load_workbook(charity.workspace.export("spring", charity.directory / "mail.xlsx").path).active
    header, *cells = ([cell or "" for cell in row] for row in sheet.values)
    assert header == ["donor_id", "addressee", "greeting", "address", "city", "state", "postal_code", "appeal_code"]
    assert cells == letters


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("select spring --letters -1", "--letters must be"),
        ("select spring --budget nan", "--budget must be"),
        ("select spring --budget 5 --cost 0", "needs a cost above 0"),
        ("select spring --budget 0.5", "allows 0 letters"),
        ("select spring --control 10", "got 10. For 10%, pass --control 0.1"),
        ("select spring", "Pass --letters or --budget"),
        ("export sprung mail.csv", 'no campaign called "sprung"'),
        ("export spring mail.pdf", ".csv or .xlsx"),
        ("why 9", 'no donor "9"'),
    ],
)
def test_invalid_arguments_report_error_and_change_nothing(charity, run_cli, arguments, message):
    charity.import_and_score("1,Made Up,1 Oak St,20")
    before = hash_workspace_files(charity.workspace)
    result = run_cli(charity.workspace, *arguments.split())
    assert (result.exit_code, message in result.stderr) == (1, True), result.output
    assert hash_workspace_files(charity.workspace) == before


def test_list_without_addresses_is_reported_but_not_selected(charity, write_file):
    charity.workspace.import_list(write_file("id,age\n1,50\n"))
    charity.workspace.score()
    assert "This list has no addresses" in charity.workspace.report().page.read_text()
    with pytest.raises(AlmonerError, match="no address column"):
        charity.select_and_export()


def test_why_prints_score_and_campaign_outcomes(charity, run_cli):
    charity.import_and_score(
        "1,Ann Madeup,1 Oak St", "2,Bo Madeup,1 Oak St,30", "3,Cy Made,3 Ash St,50,Y", "4,Di Made,4 Yew St,20"
    )
    assert "Campaign saved" in run_cli(charity.workspace, "select", "spring", "--letters", 1).stdout
    assert "): selected, not exported yet." in run_cli(charity.workspace, "why", 1).stdout
    charity.export_campaign()
    outputs = {donor_id: run_cli(charity.workspace, "why", donor_id).stdout for donor_id in "1234"}
    assert f"Score {fetch_value(charity.workspace, 'select max(score) from scores.latest'):.3f}, rank 1" in outputs["1"]
    assert "aged 50" in outputs["1"]
    assert "): mailed.\n" in outputs["1"]
    assert "mailed, in their household's letter" in outputs["2"]
    assert "not mailed: opted out" in outputs["3"]
    assert "by donors.csv, matched by id" in outputs["3"]
    assert "not mailed: score too low" in outputs["4"]
    records = json.loads(run_cli(charity.workspace, "why", "3", "--all").stdout)
    assert (records["raw"][0]["opt out"], records["outreach.decisions"][0]["step"]) == ("Y", "opted out")
    assert "Ann" not in json.dumps(records)

    charity.import_and_score("1,Someone Else,8 Far Rd", name="other")
    for command in ("why", "erase"):
        assert "Add --list" in run_cli(charity.workspace, command, "1").stderr
    assert "Someone Else" in run_cli(charity.workspace, "why", "1", "--list", "other").stdout
