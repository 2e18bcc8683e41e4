"""Importing gifts. Every donor and gift is made up."""

import os
import time
from collections import Counter

import pandas as pd
import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import AlmonerError
from tests.conftest import copy_workspace
from tests.support import NightlyDriver, fetch_rows, fetch_value, read_email, write_settings

GIFTS_QUERY = "select donor_id, gift_date::varchar, amount from giving.gifts where list_name = $name order by all"

# In each, donor 7 gave 100 on 15 March and 25, on a schedule, on 20 April.
EXPORTS = {
    "raisers edge": """\
Gf_Gift_ID,Gf_Import_ID,Gf_Date,Gf_DateAdded,Gf_Amount,Gf_Type,Gf_Gift_status,Gf_Pay_method,Gf_CnBio_ID,Gf_Appeal
1,a,1/13/2024,1/14/2024,"$1,200.00",Pledge,Active,Cash,7,
2,b,3/15/2024,3/16/2024,$100.00,Cash,Active,Personal Check,7,SPRING
3,c,3/20/2024,3/21/2024,$25.00,Recurring Gift,Completed,Credit Card,7,
4,d,4/20/2024,4/21/2024,$25.00,Recurring Gift Pay-Cash,Active,Credit Card,7,
5,e,4/21/2024,4/22/2024,$300.00,Gift-in-Kind,Active,Other,7,
6,f,4/22/2024,4/23/2024,$100.00,MG Pledge,Active,Other,7,
7,g,4/23/2024,4/24/2024,$900.00,Stock/Property,Active,Other,7,
8,h,4/24/2024,4/25/2024,$1100.00,Write Off,Active,Other,7,
""",
    "nxt": """\
Constituent ID,Name,Gift ID,Gift date,Gift amount,Gift type,Fund description,Fund split amount,Appeal ID,Receipt amount
7,Ann Madeup,2,3/15/2024,$100.00,One-time gift,Roof,$50.00,SPRING,$90.00
7,Ann Madeup,2,3/15/2024,$100.00,One-time gift,Books,$50.00,SPRING,$90.00
7,Ann Madeup,3,3/20/2024,$25.00,Recurring gift,Roof,$25.00,,
7,Ann Madeup,4,4/20/2024,$25.00,Recurring gift payment,Roof,$25.00,,
8,Bo Notreal,4,4/20/2024,$25.00,Recurring gift payment,Roof,$25.00,,
7,Ann Madeup,5,4/21/2024,"$9,000.00",Planned gift,Roof,"$9,000.00",,
""",
    "npsp report": """\
Opportunity ID,Account ID,Contact ID,Opportunity Record Type,Stage,Amount,Close Date,Primary Campaign Source,Type
006A,001A,7,Donation,Closed Won,100.00,3/15/2024,SPRING,
006B,001A,7,Donation,Closed Won,25.00,4/20/2024,,Recurring Donation
006C,001A,7,Donation,Pledged,25.00,5/20/2024,,Recurring Donation
006D,001A,7,Major Gift,Prospecting,5000.00,6/20/2024,,
006E,001A,7,Donation,Closed Lost,40.00,6/21/2024,,
006F,001A,7,In-Kind Gift,In-Kind Received,70.00,6/22/2024,,
,,,,,,,,
Confidential Information - Do Not Distribute,,,,,,,,
""",
    "npsp loader": """\
Id,AccountId,npsp__Primary_Contact__c,ContactId,StageName,Amount,CloseDate,npe03__Recurring_Donation__c,Campaign
006A,001A,7,7,Posted,100.0,2024-03-15,,SPRING
006B,001A,7,7,Closed Won,25.0,2024-04-20,a09A,
006C,001A,7,7,Awarded,900.0,2024-04-21,,
""",
    "bloomerang": """\
Account Number,Name,Transaction Number,Date,Amount,Type,Method,Fund,Campaign,Appeal
7,Ann Madeup,1,03/15/2024,$60.00,Donation,Check,Roof,Annual,SPRING
7,Ann Madeup,1,03/15/2024,$40.00,Donation,Check,Books,Annual,SPRING
7,Ann Madeup,2,03/20/2024,$25.00,RecurringDonation,Credit Card,Roof,Annual,
7,Ann Madeup,3,04/20/2024,$25.00,RecurringDonationPayment,Credit Card,Roof,Annual,
8,Bo Notreal,3,04/20/2024,$25.00,Soft Credit,,Roof,Annual,
7,Ann Madeup,4,04/21/2024,$80.00,Donation,In-Kind,Roof,Annual,
7,Ann Madeup,5,04/22/2024,$55.00,Donation,Credit Card,Roof,Annual,
7,Ann Madeup,6,04/25/2024,($55.00),Refund,Credit Card,Roof,Annual,
""",
    "donorperfect": """\
DONOR_ID,GIFT_ID,RECORD_TYPE,GIFT_DATE,AMOUNT,GL_CODE,SOLICIT_CODE,GIFT_TYPE,SPLIT_GIFT,PLEDGE_PAYMENT
7,1,M,03/15/2024,100,SEE_SPLIT,SEE_SPLIT,CK,N,N
7,2,G,03/15/2024,100,ROOF,SPRING,CK,Y,N
7,3,P,03/20/2024,300,ROOF,,CC,N,N
7,4,G,04/20/2024,25,ROOF,,CC,N,Y
8,5,S,04/20/2024,25,ROOF,,CC,N,N
""",
    "civicrm": """\
Contact ID,Contact Type,Financial Type,Date Received,Total Amount,Net Amount,Transaction ID,Test,Contribution Status,\
Recurring Contribution ID,Campaign Title,Soft Credit Type
7,Individual,Donation,2024-03-15 09:30:00,100.00,97.00,,,Completed,,SPRING,Solicited
7,Individual,Donation,2024-04-20 23:59:00,25.00,24.00,ch_1,0,Completed,3,,
7,Individual,Donation,2024-04-21 10:00:00,1.00,1.00,ch_2,1,Completed,,,
7,Individual,Donation,2024-04-22 10:00:00,30.00,30.00,ch_3,0,Refunded,,,
7,Individual,Donation,2024-04-23 10:00:00,31.00,31.00,ch_4,0,Pending (Pay Later),,,
7,Individual,Donation,2024-04-24 10:00:00,32.00,32.00,ch_5,0,Failed,,,
7,Individual,Donation,2024-04-25 10:00:00,33.00,33.00,ch_6,0,Chargeback,,,
""",
}


@pytest.fixture(scope="module")
def shared_workspace(census_workspace, tmp_path_factory):
    """One workspace for the tests that each use their own list."""
    return copy_workspace(census_workspace, tmp_path_factory.mktemp("gifts") / "workspace")


@pytest.fixture
def import_lines(shared_workspace, write_file, request):
    """A function that imports CSV lines into the test's own list, and returns the summary and the list's gifts."""

    def import_and_fetch(*lines, **options):
        name = request.node.name[-60:]
        summary = shared_workspace.import_gifts(write_file("\n".join(lines) + "\n", "gifts.csv"), name, **options)
        assert summary.rows_read == summary.rows_loaded + summary.rows_rejected + summary.rows_skipped
        return summary, fetch_rows(shared_workspace, GIFTS_QUERY, name=name)

    return import_and_fetch


@pytest.mark.parametrize("system", EXPORTS)
def test_each_crm_export_yields_only_received_gifts(shared_workspace, import_lines, system):
    summary, gifts = import_lines(*EXPORTS[system].splitlines())
    assert gifts == [("7", "2024-03-15", 100), ("7", "2024-04-20", 25)]
    assert (summary.rows_rejected, summary.unknown_types) == (0, {})
    attributes_query = "select appeal_code, is_recurring from giving.gifts where list_name = $name order by gift_date"
    assert fetch_rows(shared_workspace, attributes_query, name=summary.list_name) == [("SPRING", False), (None, True)]


def test_later_export_updates_gifts_by_id_and_older_export_preserves_refunds(import_lines):
    header = "gift id,donor id,date,amount,status"
    first = [f"{n},7,2024-01-0{n},{n}0,Completed" for n in range(1, 6)]
    import_lines(header, *first)
    later = ["1,7,2024-01-01,10,Refunded", "2,7,2024-01-02,20,Failed", "3,7,2024-01-09,35,Completed"]
    summary, gifts = import_lines(header, *later, "4,8,2024-01-04,40,Completed", "5,9,2020-02-02,50,Completed")
    assert (summary.gifts_added, summary.gifts_changed) == (1, 4)
    assert gifts == [("7", "2024-01-05", 50), ("7", "2024-01-09", 35), ("8", "2024-01-04", 40), ("9", "2020-02-02", 50)]
    assert import_lines(header, first[0])[1] == gifts


def test_status_change_is_applied_without_gift_ids(import_lines):
    gift = "7,2024-01-01,10,"
    import_lines("donor id,date,amount,status", *[gift + "Completed"] * 3)
    _, gifts = import_lines("donor id,date,amount,status", gift + "Failed", gift + "Completed", gift + "Refunded")
    assert gifts == [("7", "2024-01-01", 10)]


def test_identical_gifts_count_twice_only_with_distinct_ids(import_lines):
    import_lines("gift id,donor id,date,amount", "1,7,2024-01-01,10", "1,7,2024-01-01,10")
    assert len(import_lines("gift id,donor id,date,amount", "2,7,2024-01-01,10")[1]) == 2
    assert len(import_lines("transaction id,donor id,date,amount", "a,7,2024-01-01,10", "b,7,2024-01-01,10")[1]) == 2
    assert len(import_lines("donor id,date,amount", "7,2024-01-01,10", replace=True)[1]) == 1


@settings(max_examples=3)
@given(st.data())
def test_overlapping_exports_store_each_gift_once(shared_workspace, data):
    gift = st.tuples(st.sampled_from("ab"), st.integers(1, 4).map("2024-01-0{}".format), st.sampled_from([10, 20]))
    expected_gifts = [("a", "2024-01-02", 10), *data.draw(st.lists(gift, min_size=12, max_size=30))]
    gift_log = (
        pd.DataFrame(expected_gifts, columns=["donor id", "date", "amount"]).rename_axis("gift id").rename("g{}".format)
    )
    day_ranges = data.draw(st.permutations([("01", "03"), ("02", "04"), ("02", "03")]))
    for index, (start, end) in enumerate(day_ranges):
        export = gift_log[gift_log["date"].str[-2:].between(start, end)].reset_index(drop=data.draw(st.booleans()))
        shared_workspace.import_gifts(export, "overlap", replace=not index)
    assert Counter(fetch_rows(shared_workspace, GIFTS_QUERY, name="overlap")) == Counter(expected_gifts)


def test_refund_applies_to_one_gift_in_either_import_order(import_lines):
    header = "gift id,donor id,date,amount,type,status"
    refunds = ["r1,1,2024-02-20,-10,,", "r2,1,2024-02-21,10,Refund,", "p,2,2024-02-01,-30,,", "r3,3,2024-02-20,-10,,"]
    import_lines(header, *refunds, "r4,4,2024-02-20,-7,,")
    monthly = [f"m{month},1,2024-0{month}-01,10,," for month in (1, 2, 3)]
    marked = ["a,3,2024-01-01,10,,Refunded", "b,3,2024-02-01,10,,"]
    summary, gifts = import_lines(header, "m0,1,2023-12-01,10,,", *monthly, "p,2,2024-01-01,100,,", *marked)
    assert gifts == [("1", "2023-12-01", 10), ("1", "2024-03-01", 10), ("2", "2024-01-01", 70), ("3", "2024-02-01", 10)]
    assert (summary.refunds_applied, summary.refunds_unmatched) == (3, 1)


@pytest.mark.parametrize(("header", "amount", "skipped"), [("Gift Amount", 50, {"repeat": 1}), ("Amount", 100, {})])
def test_equal_split_rows_are_summed_depending_on_amount_header(import_lines, header, amount, skipped):
    summary, gifts = import_lines(
        f"gift id,donor id,date,{header},fund", "1,7,2024-01-01,50,Roof", "1,7,2024-01-01,50,Books"
    )
    assert (gifts, summary.skipped) == ([("7", "2024-01-01", amount)], skipped)


def test_summary_reports_skipped_rejected_and_unmatched_rows(charity, run_cli, write_file):
    charity.import_and_score("7,Ann Madeup,1 Oak St")
    lines = [
        "Gifts by date",
        "Donor ID,Date,Amount,Type,Status,Currency",
        *["7,2024-01-01,10,Cash,Completed,USD"] * 3,
        "007,2024-01-01,10,Raffle,Completed,USD",
        "7,2024-01-01,500,Pledge,,",
        "7,2024-01-01,0,Cash,,",
        "7,2024-01-02,20,Cash,Banked,",
        "7,soon,10,Cash,,",
        "7,2024-01-01,ten,Cash,,",
        ",2024-01-01,10,Cash,,",
        "7,2024-01-01,1,000,Cash,,",
        "Total,,540,,,",
    ]
    file = write_file("\n".join(lines), "gifts.csv")
    output = run_cli(charity.workspace, "import", "gifts", file).output
    for text in (
        "4 loaded into the gifts of main, 5 rejected and 4 skipped, of 13 rows read",
        "Skipped, pledges: 1.",
        'line 9: Almoner does not know the status "Banked"',
        'line 10: "soon" is not a date',
        'line 11: "ten" is not an amount',
        "line 12: it has no donor id",
        'counted as money received: "Raffle" (1)',
        "Gifts stored without a matching donor on the list: 1.",
        "1 would match but for leading zeros",
        "Next: `almoner score`",
    ):
        assert text in output
    assert fetch_value(charity.workspace, "select count(*) from clean.rejects where source = 'gifts.csv'") == 5
    write_settings(charity.workspace, '[gift_words]\nraffle = "left out"\nBanked = "received"')
    assert charity.workspace.import_gifts(file).amount_held == 50


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["donor id,amount", "7,10"], r"no column for gift_date.*gift_columns"),
        (["donor id,date,amount", "7,03/04/2024,10"], "day or the month first"),
        (["donor id,date,amount,status", "7,2024-01-01,10,Banked"], r"\[gift_words\]"),
        (["donor id,gift date,donation date,amount", "7,2024-01-01,2024-01-02,10"], "could each be the gift_date"),
    ],
)
def test_invalid_file_error_names_the_cause(import_lines, lines, message):
    with pytest.raises(AlmonerError, match=message):
        import_lines(*lines)


@pytest.mark.parametrize(
    ("header", "base_cells", "foreign_cells", "currency"),
    [
        ("amount,currency", "10,USD", "1000, jpy", "JPY"),
        ("amount,currency", "10,", "1000,\uff2aPY.", "JPY"),
        ("amount,currency", "10,n/a", "1000,JPY", "JPY"),
        ("amount", "$10", "¥1000", "¥"),
        ("amount", "10 USD", "1000 EUR", "EUR"),
    ],
)
def test_foreign_currency_gifts_require_exchange_rate(
    workspace, write_file, header, base_cells, foreign_cells, currency
):
    def import_with_header(*lines):
        return workspace.import_gifts(write_file("\n".join([f"donor id,date,{header}", *lines]), "gifts.csv"))

    base_lines, foreign_line = (
        [f"{donor},2024-01-01,{base_cells}" for donor in range(20)],
        f"7,2024-02-01,{foreign_cells}",
    )
    summary = import_with_header(foreign_line, *base_lines)
    assert (summary.amount_held, summary.rows_rejected) == (200, 1)
    assert f'set "{currency}" to its worth' in summary.first_rejects[0]["reason"]
    with pytest.raises(AlmonerError, match="exchange_rates"):
        import_with_header(foreign_line)
    for rate, total in ((0.01, 210), (0.02, 220)):
        write_settings(workspace, f'[exchange_rates]\n"{currency.lower()}" = {rate}')
        summary = import_with_header(foreign_line, *base_lines)
        assert (summary.amount_held, summary.gifts_held, summary.converted) == (total, 21, 1)


def test_exchange_rate_of_1_sets_base_currency(workspace, write_file):
    write_settings(workspace, "[exchange_rates]\nUSD = 1")
    lines = ["donor id,date,amount,currency", "7,2024-01-01,10,USD", *["8,2024-01-01,10,EUR"] * 5]
    with pytest.raises(AlmonerError, match='set "EUR"'):
        workspace.import_gifts(write_file("\n".join(lines)))


def test_bequest_without_exchange_rate_still_suppresses_donor(charity, write_file):
    charity.import_and_score("7,Ann Madeup,1 Oak St")
    lines = ["donor id,date,amount,currency,type", "7,2024-01-01,900,EUR,Bequest", *["8,2024-01-01,10,USD,Cash"] * 20]
    charity.workspace.import_gifts(write_file("\n".join(lines), "gifts.csv"))
    assert charity.get_eligibility_steps() == {"7": "deceased"}


def test_donor_id_header_of_the_list_takes_precedence(workspace, write_file):
    workspace.import_list(write_file("Account ID,Name,Age\n001A,Ann Madeup,50\n"))
    summary = workspace.import_gifts(write_file(EXPORTS["npsp report"], "gifts.csv"))
    assert (summary.columns["donor_id"], summary.unmatched) == ("Account ID", 0)


def test_nightly_imports_gifts_only_when_file_changes(charity, run_cli):
    office = NightlyDriver(charity.workspace)
    office.write_settings('gifts = "gifts.csv"\n[lists.main.gift_columns]\ngift_date = "Banked"')
    office.write_export("1,Ann Madeup,1 Oak St,50,")
    file = charity.workspace.path / "gifts.csv"
    file.write_text("donor id,date,banked,amount\n1,2020-01-01,2024-01-01,10\n")
    assert "1 new gift" in run_cli(charity.workspace, "nightly").output
    assert charity.workspace.nightly().gifts[0].is_unchanged
    file.write_text("donor id,date,banked,amount\n")
    assert charity.workspace.nightly().gifts[0].rows_read == 0
    assert fetch_rows(charity.workspace, GIFTS_QUERY, name="main") == [("1", "2024-01-01", 10)]


def test_stale_gift_file_triggers_one_email_and_does_not_fail_nightly(charity):
    office = NightlyDriver(charity.workspace)
    office.write_settings('gifts = "gifts.csv"')
    office.write_export("1,Ann Madeup,1 Oak St,50,")
    file = charity.workspace.path / "gifts.csv"
    file.write_text("donor id,date,amount\n1,2024-01-01,10\n")
    email_paths = []
    for days in (7, 9, 9):
        os.utime(file, (modified_time := time.time() - days * 86_400, modified_time))
        email_paths.append(charity.workspace.nightly().files[0].email)
    assert email_paths[0] != email_paths[1] == email_paths[2]
    bodies = [read_email(mail).get_body(("plain",)).get_content() for mail in email_paths[:2]]
    assert ["gifts.csv was last written" in text for text in bodies] == [False, True]


def test_death_opt_out_or_bequest_in_gift_export_suppresses_donor(charity, run_cli, write_file):
    charity.import_and_score(*(f"{n},Di No{n},{n} Elm St" for n in range(1, 9)), "twin,Di No1,1 Elm Street")
    lines = [
        "donor id,date,amount,type,Gf_CnBio_Deceased,Do Not Mail,Honoree Deceased,Suppress Receipt,Complained",
        "1,2024-01-01,10,Cash,Yes,,,,",
        "2,2024-01-01,10,Pledge,,ask Jo,,,",
        "3,2024-01-01,9000,Bequest,,,,,",
        "4,2024-01-01,9000,Bequest intention,,,,,",
        "5,2024-01-01,10,Cash,No,No,Yes,Yes,",
        "6,2024-01-01,10,Cash,,,,,x",
        "7,2024-01-01,10,Real estate gift,,,,,",
    ]
    write_settings(charity.workspace, '[lists.main.gift_columns]\ndo_not_mail = "Complained"')
    text = run_cli(charity.workspace, "import", "gifts", write_file("\n".join(lines), "gifts.csv")).output
    assert "an opt-out or a bequest in this file: 5." in text
    assert "of 9,040.00 in all" in text
    assert sorted(charity.select_and_export()) == ["4", "5", "7", "8"]
    status = run_cli(charity.workspace, "status").output
    assert "last imported from gifts.csv" in status
    assert "Last campaign: spring, exported on" in status


def test_gift_export_flags_and_bequests_can_be_disabled(charity, write_file):
    charity.import_and_score("1,Ann Madeup,1 Oak St")
    write_settings(charity.workspace, '[lists.main.gift_columns]\ndeceased = ""\n[gift_words]\nBequest = "received"')
    charity.workspace.import_gifts(write_file("id,date,amount,type,deceased\n1,2024-01-01,10,Bequest,Y\n", "gifts.csv"))
    assert charity.get_eligibility_steps() == {"1": "eligible"}


def test_replace_with_empty_file_raises(import_lines):
    import_lines("donor id,date,amount", "7,2024-01-01,10")
    with pytest.raises(AlmonerError, match="no rows"):
        import_lines("donor id,date,amount", replace=True)


def test_erasure_deletes_gifts_and_letters_and_blocks_reimport(charity, write_file):
    workspace = charity.workspace
    charity.import_and_score("ZQ77,Ann Madeup,1 Oak St", "2,Bo Notreal,2 Elm St")
    lines = "donor id,name,address,zip,date,amount\nZQ77,,,,2024-01-01,10\nZQ77,too short\n2,,,,2024-01-01,5\n"
    workspace.import_gifts(write_file(lines, "gifts.csv"))
    workspace.import_results(
        write_file("id,gave,amount\nZQ77,1,10\n2,0,\n", "appeal.csv"), responded="gave", amount="amount"
    )
    workspace.erase("ZQ77")
    assert fetch_rows(workspace, "select donor_id from results.letters") == [("2",)]
    assert fetch_rows(workspace, GIFTS_QUERY, name="main") == [("2", "2024-01-01", 5)]
    later = "2,,,,2024-01-02,6\nZQ78,Ann Madeup,1 Oak Street,02138,2024-01-02,7\n"
    summary = workspace.import_gifts(write_file(lines + later, "gifts.csv"))
    assert [row["reason"] for row in summary.first_rejects] == ["erased on request"] * 3
    assert fetch_rows(workspace, GIFTS_QUERY, name="main") == [("2", "2024-01-01", 5), ("2", "2024-01-02", 6)]
    assert [path for path in workspace.path.rglob("*.duckdb") if b"ZQ7" in path.read_bytes()] == []


def test_gift_and_appeal_imports_are_exempt_from_history_retention(charity, write_file):
    workspace = charity.workspace
    with time_machine.travel("2020-01-01"):
        workspace.import_gifts(write_file("id,date,amount\n1,2019-01-01,5\n1,2019-01-01,x\n", "gifts.csv"))
        workspace.import_results(
            write_file("id,gave,amount\n1,1,10\n2,0,\n", "appeal.csv"), responded="gave", amount="amount"
        )
    old_report = workspace.path / "reports" / "campaign-spring-2020-01-01.html"
    old_report.parent.mkdir(exist_ok=True)
    old_report.touch()
    workspace.nightly()
    assert fetch_rows(workspace, "select source, line from clean.rejects") == [("gifts.csv", 3)]
    assert fetch_rows(workspace, "select source from results.appeals join raw.sources using (source_id)") == [
        ("appeal.csv",)
    ]
    assert not old_report.exists()
