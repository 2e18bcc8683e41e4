"""Suppression matching: no letter is addressed to a donor who opted out or died."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import AlmonerError
from tests.conftest import copy_workspace
from tests.support import CharityDriver, fetch_rows, fetch_value, write_settings

ANN, BO = "1,Ann Madeup,1 Oak St", "2,Bo Notreal,2 Elm St"


def test_opt_out_persists_after_flag_address_and_id_change(charity):
    charity.import_and_score(f"{ANN},50,Y", BO)
    charity.import_and_score("1,Ann Madeup,9 New Rd", BO)
    charity.import_and_score("7,ANN MADEUP,1 Oak Street", "8,Mrs A. Madeup,9 New Road", BO)
    assert charity.get_eligibility_steps() == {"7": "opted out", "8": "opted out", "2": "eligible"}


@pytest.mark.parametrize(
    ("name", "address", "is_matched"),
    [
        ('"Madeup, Ann B."', "1 OAK STREET", True),
        ("Dr Ánn Madeup PhD", "1 Oak St Apt 2", True),
        ("A. Madeup", "1 Oak St", True),
        ("Bo & Ann Madeup", "1 Oak St", True),
        ("Mr and Mrs Bo Madeup", "1 Oak St", True),
        ("Bo Madeup", "1 Oak St", False),
        ("Annie Madeup", "1 Oak St", True),
        ("Amy Madeup", "1 Oak St", False),
        ("Ann Madeup", "2 Oak St", False),
        ("Ann Madeup", "1 Oak St,50,,,Elsewhere,78701", False),
    ],
)
def test_deceased_flag_matches_duplicates_on_any_list(charity, name, address, is_matched):
    charity.import_and_score(f"9,{name},{address}", name="other")
    charity.import_and_score(f"{ANN},50,,Y")
    assert charity.get_eligibility_steps("other") == {"9": "deceased" if is_matched else "eligible"}


def test_valid_suppression_rows_apply_despite_invalid_rows(charity):
    charity.import_and_score(
        ANN, BO, "003,Cy Made,3 Ash St", "4,Di Made,4 Yew St", "5,Ed Made,5 Fir St", "6,Flo Made,6 Bay St"
    )
    summary = charity.import_suppressions(
        *("id,name,address,reason", "1,,,Deceased", ",Bo Notreal,2 Elm Street,", "3,,,", ",Nobody Made,,"),
        *("4,One,Too,Many,Cells", ",,5 Fir St,", "99,,,"),
    )
    assert charity.get_eligibility_steps() == dict.fromkeys(["2", "003", "4", "5"], "opted out") | {
        "1": "deceased",
        "6": "eligible",
    }
    assert ([row["line"] for row in summary.unusable], summary.donors_added) == ([5, 6], 5)
    charity.import_and_score("99,Late Comer,9 Elm St")
    assert charity.get_eligibility_steps() == {"99": "opted out"}


def test_suppression_address_with_extra_lines_matches(charity):
    unit_donors = ['5,Ed Made,"5 Fir St, Apt 2"', '6,Ed Made,"5 Fir St, Apt 3"']
    charity.import_and_score(ANN, BO, "3,Cy Made,3 Ash St", "4,Di Made,4 Yew St", *unit_donors, "7,Flo Made,1 Oak St")
    file_addresses = {
        "Ann Madeup": "1 Oak Street, Madeup, MA 02138",
        "Bo Notreal": "Rose Cottage\r\n2 Elm St\r\nMadeup",
        "Cy Made": "c/o Jo Made, 3, Ash St",
        "Di Made": "14 Yew St, Madeup",
        "Ed Made": "Flat 2, 5 Fir Street, Madeup",
    }
    charity.workspace.import_suppressions(charity.write_csv([("name", "address"), *file_addresses.items()], "stop.csv"))
    assert sorted(charity.select_and_export()) == ["4", "6", "7"]


@pytest.mark.parametrize("is_list_first", [True, False])
def test_donor_address_with_extra_lines_matches(charity, is_list_first):
    donors = [
        '1,Ann Madeup,"1 Oak St, Little Madeup"',
        '2,Bo Notreal,"Rose Cottage, 2 Elm St"',
        '3,Cy Made,"PO Box 3, Little Madeup"',
        '4,Di Made,"14 Yew St, Little Madeup"',
        '5,Flo Made,"1 Oak St, Little Madeup"',
        "6,Ed Made,5 Fir Street",
    ]
    file_addresses = ["Ann Madeup,1 Oak Street", "Bo Notreal,2 Elm St", "Cy Made,P.O. Box 3", "Di Made,4 Yew St"]
    charity.import_and_score(*donors if is_list_first else donors[-1:])
    charity.import_suppressions("name,address", *file_addresses, "Ed Made,5 Fir Road")
    charity.import_and_score(*donors)
    assert sorted(charity.select_and_export()) == ["4", "5", "6"]


def test_id_with_space_is_not_skipped_as_footer(charity):
    charity.import_and_score("AB 12,Ann Madeup,1 Oak St")
    charity.import_suppressions("id,name,address", "AB 12,,")
    assert charity.get_eligibility_steps() == {"AB 12": "opted out"}


def test_exact_id_match_excludes_zero_padded_id(charity):
    charity.import_and_score("42,Ann Madeup,1 Oak St", "00042,Bo Notreal,2 Elm St")
    charity.import_suppressions("id", "42")
    assert charity.select_and_export().keys() == {"00042"}


def test_row_with_false_flag_is_not_an_opt_out(charity):
    charity.import_and_score(ANN, BO)
    assert charity.import_suppressions("id,do not mail", "1,No", "2,").willing == 1
    assert charity.select_and_export().keys() == {"1"}


@pytest.mark.parametrize(("list_name", "expected_other_step"), [(None, "opted out"), ("main", "eligible")])
def test_id_applies_to_every_list_unless_list_name_is_passed(charity, list_name, expected_other_step):
    charity.import_and_score(ANN)
    charity.import_and_score("1,Someone Else,8 Far Rd", name="other")
    charity.import_suppressions("id", "1", list_name=list_name)
    assert (charity.get_eligibility_steps()["1"], charity.get_eligibility_steps("other")["1"]) == (
        "opted out",
        expected_other_step,
    )


def test_do_not_profile_deletes_scores(charity):
    charity.import_and_score(BO, ANN)
    charity.import_suppressions("id", "1", reason="do-not-profile")
    charity.workspace.score()
    assert fetch_value(charity.workspace, "select count(*) from scores.history where donor_id = '1'") == 0
    assert charity.select_and_export().keys() == {"2"}


def test_configured_files_are_read_at_selection_and_export_and_must_exist(charity):
    charity.import_and_score(ANN, BO)
    write_settings(charity.workspace, '[suppressions]\nfiles = ["../stop.csv"]')
    with pytest.raises(AlmonerError, match="there is no file at"):
        charity.select_and_export()
    charity.write_csv([["id"]], "stop.csv")
    assert charity.select_and_export().keys() == {"1", "2"}
    charity.write_csv([["id"], ["2"]], "stop.csv")
    assert [letter["donor_id"] for letter in charity.export_campaign()] == ["1"]


def test_suppression_is_lifted_only_explicitly_and_can_be_recorded_again(charity):
    charity.import_and_score(f"{ANN},50,Y")
    with pytest.raises(AlmonerError, match="The list itself still marks"):
        charity.workspace.lift("1")
    charity.import_and_score(ANN)
    with pytest.raises(AlmonerError, match="not suppressed as deceased"):
        charity.workspace.lift("1", reason="deceased")
    charity.workspace.lift("1")
    charity.import_and_score(ANN, BO)
    assert charity.get_eligibility_steps()["1"] == "eligible"
    for suppress_again in (
        lambda: charity.import_and_score(f"{ANN},50,Y"),
        *[lambda: charity.import_suppressions("id", "1")] * 2,
    ):
        suppress_again()
        charity.import_and_score(ANN)
        assert charity.get_eligibility_steps()["1"] == "opted out"
        charity.workspace.lift("1")
        assert charity.get_eligibility_steps()["1"] == "eligible"


def test_cooldown_and_bad_address_are_recomputed_on_import(charity, write_file):
    def import_and_get_steps(*donors):
        charity.workspace.import_list(
            write_file("\n".join(["id,address,age,Last mailed,Bad address", *donors])), accept=True
        )
        charity.workspace.score()
        return list(dict(sorted(charity.get_eligibility_steps().items())).values())

    recent, old = (f"{datetime.now().astimezone() - timedelta(days=days):%Y-%m-%d}" for days in (29, 30))
    donors = [
        f"1,1 A St,50,{recent},",
        "2,1 A St,50,,",
        f"3,3 A St,50,{old},",
        "4,4 A St,50,last week,",
        "5,5 A St,50,,Y",
    ]
    assert import_and_get_steps(*donors) == [
        "mailed recently",
        "mailed recently",
        "eligible",
        "mailed recently",
        "no address",
    ]
    assert import_and_get_steps("1,1 A St,50,,", "5,5 A St,50,,") == ["eligible", "eligible"]


PERSONS = [(first, f"{number} Oak") for first in ("Ann", "Bo") for number in (1, 2, 3)]
records = st.tuples(st.integers(0, 5), st.integers(0, 1), st.sampled_from(["St", "STREET", "st."]))
steps = st.one_of(
    st.tuples(st.just("list"), st.lists(st.tuples(records, st.sampled_from(["", "", "", "Y,", ",Y"])), max_size=8)),
    st.tuples(st.sampled_from(["by id", "by name"]), records),
    st.tuples(st.just("select"), st.none()),
)


@settings(max_examples=15)
@given(st.lists(steps, min_size=2, max_size=5))
def test_any_operation_order_mails_no_suppressed_person_or_duplicate_household(
    trained_workspace, tmp_path_factory, steps
):
    """Six persons form three households. Each has two possible ids, and a seventh is always eligible."""
    directory = tmp_path_factory.mktemp("order")
    charity = CharityDriver(copy_workspace(trained_workspace, directory / "charity"), directory)
    write_settings(charity.workspace, "[outreach]\nrest_days = 0")
    suppressed, suppressed_ids, campaigns, listed = set(), set(), [], {}

    def format_donor_id(record):
        return f"p{record[0]}-{record[1]}"

    def format_contact(record):
        first, street = PERSONS[record[0]]
        return f"{first} Madeup,{street} {record[2]}"

    for kind, payload in [("list", [((person, 0, "St"), "") for person in range(3, 6)]), *steps, ("select", None)]:
        if kind == "list":
            charity.import_and_score(
                *(f"{format_donor_id(record)},{format_contact(record)},50,{flags}" for record, flags in payload),
                "x,Zed Else,9 Far Rd",
            )
            suppressed |= {record[0] for record, flags in payload if flags}
            listed = {format_donor_id(record): record[0] for record, _ in payload}
        elif kind == "by id":
            charity.import_suppressions("id", format_donor_id(payload))
            suppressed_ids.add(format_donor_id(payload))
        elif kind == "by name":
            charity.import_suppressions("name,address", format_contact(payload))
            suppressed.add(payload[0])
        else:
            campaigns.append((charity.workspace.select(f"c{len(campaigns)}", letters=99).campaign, listed))
        suppressed |= {person for donor_id, person in listed.items() if donor_id in suppressed_ids}

    for campaign, listed_at_selection in campaigns:
        letters = [letter for letter in charity.export_campaign(campaign) if letter["donor_id"] != "x"]
        households = [letter["address"][:5] for letter in letters]
        addressed_persons = {
            PERSONS.index((first, household))
            for letter, household in zip(letters, households, strict=True)
            for first in ("Ann", "Bo")
            if first in letter["addressee"]
        }
        assert len(households) == len(set(households))
        assert not addressed_persons & suppressed
        assert not {letter["donor_id"] for letter in letters} & suppressed_ids
        assert addressed_persons >= set(listed_at_selection.values()) - suppressed - {
            int(donor_id[1]) for donor_id in suppressed_ids
        }
    assert fetch_rows(charity.workspace, "from outreach.waterfall where remaining < 0") == []


def test_unmatched_rows_are_reported_and_match_later_imports(charity, run_cli, write_file):
    donors = ["1,Ann Madeup,1 Oak St", "2,Bo Madeup,2 Oak St"]
    charity.import_and_score(*donors)
    lines = ["id,name,address,opt out", "1,,,Y", "3,,,Y", ",Bo Madeup,2 Oak Street,Y", ",Di Madeup,4 Oak St,Y", "5,,,N"]
    for _ in range(2):
        assert charity.import_suppressions(*lines).unmatched == [3, 5]
    output = run_cli(charity.workspace, "import", "suppressions", write_file("\n".join(lines))).output
    assert "Unmatched rows, stored for later imports: 2." in output
    charity.import_and_score(*donors, "3,Cy Madeup,3 Oak St", "4,Di Madeup,4 Oak St")
    assert set(charity.get_eligibility_steps().values()) == {"opted out"}
    assert charity.import_suppressions(*lines).unmatched == []


def test_deceased_suppression_matches_nickname_but_not_relatives(charity):
    charity.import_and_score(
        "1,Bob Madeup,1 Oak St",
        "2,Susan Madeup,1 Oak St",
        "3,Margaret Madeup,2 Oak St",
        "4,Tom & Liz Madeup,3 Oak St",
        "5,Bob Other,1 Oak St",
        "6,Bob Madeup,4 Oak St",
    )
    deceased_rows = ["Mr Robert Madeup,1 Oak St", "Peggy Madeup,2 Oak St", "Elizabeth Madeup,3 Oak St"]
    charity.import_suppressions("name,address", *deceased_rows, reason="deceased")
    assert sorted(donor for donor, step in charity.get_eligibility_steps().items() if step == "deceased") == [
        "1",
        "3",
        "4",
    ]
