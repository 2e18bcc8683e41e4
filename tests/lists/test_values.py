"""Cell parsing and header mapping."""

import random
from datetime import datetime, timedelta

import pytest

from scoring import AlmonerError
from tests.support import fetch_rows, fetch_value, write_settings


@pytest.fixture
def parse_column(workspace, write_file):
    """A function that imports `cells` under `header`, and returns `column` of clean.donors."""

    def import_and_select(header, cells, column):
        lines = [f"id;{header}", *(f"{index};{cell}" for index, cell in enumerate(cells))]
        workspace.import_list(write_file("\n".join(lines)), accept=True)
        return [cell for (cell,) in fetch_rows(workspace, f"select {column} from clean.donors order by line")]

    return import_and_select


def compute_age(year, month, day):
    today = datetime.now().astimezone()
    return today.year - year - ((today.month, today.day) < (month, day))


def test_formatted_numbers_are_parsed(parse_column, workspace):
    cells = {"$1,000.00": 1000, "1.000,50": 1000.5, "21.0": 21, "1 234": 1234, "£12": 12, "1e3": 1000, "0,5": 0.5}
    cells |= dict.fromkeys(["", "N/A", "($50.00)", "-5", "lots", "inf", "nan", "1e99", "1,2,3", "12 3456"])
    assert parse_column("Capital gain", cells, "capital_gain") == list(cells.values())
    assert dict(fetch_rows(workspace, "select text, status from clean.unread_values"))["($50.00)"] == "out of range"


def test_out_of_range_ages_are_null_and_counted(parse_column, workspace):
    assert parse_column("Age", ["-1", "250", "0", "44", "44 years"], "age") == [None, None, None, 44, 44]
    assert fetch_value(workspace, "select sum(people) from clean.unread_values where status = 'out of range'") == 3


@pytest.mark.parametrize(("other_cell", "expected"), [("2.50", 1), ("2,50", 1000), ("1.000.000", 1000)])
def test_decimal_mark_is_inferred_from_the_column(parse_column, other_cell, expected):
    assert parse_column("Capital gain", ["1.000", other_cell], "capital_gain")[0] == expected


@pytest.mark.parametrize(("locale", "expected"), [("en_US", 1), ("de_DE", 1000)])
def test_ambiguous_number_requires_locale(parse_column, workspace, locale, expected):
    with pytest.raises(AlmonerError, match=r'"Capital gain", 1.000 could have.*Set locale'):
        parse_column("Capital gain", ["1.000"], "capital_gain")
    write_settings(workspace, f'locale = "{locale}"')
    assert parse_column("Capital gain", ["1.000"], "capital_gain") == [expected]


def test_thousands_in_a_comma_separated_file_are_not_ambiguous(workspace, write_file):
    workspace.import_list(write_file('id,capital gain\n1,"2,174"\n'))
    assert fetch_value(workspace, "select capital_gain from clean.donors") == 2174


def test_birth_dates_in_common_formats_give_current_age(parse_column):
    generator = random.Random(0)
    days = [datetime.now().astimezone() - timedelta(days=generator.randrange(7000, 32000)) for _ in range(150)]
    unambiguous_formats = [
        "%Y-%m-%d",
        "%Y%m%d",
        "%Y-%m-%dT00:00:00Z",
        "%d %B %Y",
        "%b %d, %Y",
        "%d-%b-%y",
        "%A, %d %B %Y",
    ]
    for locale_formats in (["%d/%m/%Y", "%d.%m.%y"], ["%m/%d/%Y 12:00 AM", "%m-%d-%y"]):
        cells = [day.strftime(generator.choice(unambiguous_formats + locale_formats * 3)) for day in days]
        assert parse_column("Date of Birth", cells, "age") == [
            compute_age(day.year, day.month, day.day) for day in days
        ]


def test_unusual_birth_dates_are_parsed_and_invalid_ones_are_null(parse_column):
    cells = {
        "3rd Sept 1961": compute_age(1961, 9, 3),
        "22364": compute_age(1961, 3, 24),
        "1961": compute_age(1961, 7, 1),
    }
    cells |= dict.fromkeys(["31/02/1961", "1800-01-01", "2999-01-01", "soon", "0000", "0000-00-00"])
    assert parse_column("DOB", cells, "age") == list(cells.values())


def test_ambiguous_date_requires_locale(parse_column, workspace):
    with pytest.raises(AlmonerError, match=r'"Birth Date", 01/12/45 could have.*Set locale'):
        parse_column("Birth Date", ["01/12/45"], "age")
    for locale, month, day in (("en_GB", 12, 1), ("en-US", 1, 12)):
        write_settings(workspace, f'locale = "{locale}"')
        assert parse_column("Birth Date", ["01/12/45"], "age") == [compute_age(1945, month, day)]


@pytest.mark.parametrize(
    ("header", "column", "cells"),
    [
        (
            "Marital Status",
            "marital_status",
            {"Married": "Married-civ-spouse", "NOT MARRIED": "Never-married", "never-married": "Never-married"}
            | {"Widower": "Widowed", "Married, separated": "Separated", "It’s complicated": None, "Unknown": None},
        ),
        (
            "Degree",
            "(education, education_num)::varchar",
            {"BA": "(Bachelors, 13.0)", "Bachelor's degree": "(Bachelors, 13.0)", "Ph.D.": "(Doctorate, 16.0)"}
            | {"Some high school": "(10th, 6.0)", "BA, MBA": "(Masters, 14.0)", "Life": "(NULL, NULL)"},
        ),
        ("educational-num", "education", {"13": "Bachelors", "9.0": "HS-grad", "17": None}),
        (
            "Job Title",
            "occupation",
            {"ATTORNEY": "Prof-specialty", "V.P., Sales": "Exec-managerial", "Retired teacher": "?", "?": "?"}
            | {"Executive Assistant": "Adm-clerical", "": None, "Wizard": None, "Self-employed": None},
        ),
        ("Employer type", "workclass", {"Self employed": "Self-emp-not-inc", "Non-profit": "Private"}),
        ("Gender", "sex", {"F": "Female", "\uff26": "Female"}),
    ],
)
def test_categories_are_mapped_to_the_census(parse_column, header, column, cells):
    assert parse_column(header, cells, column) == list(cells.values())


def test_configured_vocabulary_applies_at_next_scoring(parse_column, workspace):
    assert parse_column("Occupation", ["Wizard", "Retired", "Teacher"], "occupation") == [None, "?", "Prof-specialty"]
    write_settings(workspace, '[values.occupation]\nwizard = "Craft-repair"\nRetired = ""')
    workspace.score()
    assert fetch_rows(workspace, "select occupation from clean.donors order by line limit 2") == [
        ("Craft-repair",),
        (None,),
    ]
    assert fetch_value(workspace, "select count(*) from clean.vocabulary where origin = 'user'") == 2
    write_settings(workspace, '[values.occupation]\nwizard = "Craft repairs"')
    with pytest.raises(AlmonerError, match='Did you mean "Craft-repair"'):
        workspace.score()


def test_integer_codes_raise_until_they_are_mapped(workspace, write_file):
    coded_file = write_file("age,workclass,occupation\n39,6,0\n50,5,0\n")
    with pytest.raises(AlmonerError, match="workclass and occupation hold number codes"):
        workspace.import_list(coded_file)
    write_settings(workspace, '[values.workclass]\n6 = "State-gov"\n5 = "Private"\n[values.occupation]\n0 = "Sales"')
    assert workspace.import_list(coded_file).coverage == {"age": 1, "workclass": 1, "occupation": 1}


@pytest.mark.parametrize(("header", "expected"), [("ZIP", "02138"), ("Postcode", "2138")])
def test_leading_zero_is_restored_without_state_only_under_zip_header(parse_column, header, expected):
    assert parse_column(header, ["2138"], "postal_code") == [expected]


def test_zips_are_padded_only_in_leading_zero_states(workspace, write_file):
    summary = workspace.import_list(write_file("id,zip,state\n1,2138,MA\n2,7870,TX\n3,901-1234,PR\n4,SW1A 1AA,\n"))
    assert [code for (code,) in fetch_rows(workspace, "select postal_code from clean.donors order by line")] == [
        *("02138", "7870", "00901-1234", "SW1A 1AA")
    ]
    assert summary.doubtful_postal_codes == 1


@pytest.mark.parametrize(
    ("header", "suppressing", "neutral"),
    [
        ("Do Not Mail", ["Y", "Yes", "TRUE", "x", "1", "ask Jo", "?", "2020-01-01"], ["", "N", "false", "0", "N/A"]),
        ("OK to mail", ["No", "", "maybe"], ["Yes", "1"]),
        ("Solicit Codes", ["Do Not Solicit", "No email, no mail", "Do not call or mail"], ["", "Do not email"]),
        ("Status", ["Deceased", "Opted out"], ["Active", "Lapsed"]),
    ],
)
def test_opt_outs_fail_closed(parse_column, header, suppressing, neutral):
    assert parse_column(header, suppressing + neutral, "is_mailable") == [False] * len(suppressing) + [True] * len(
        neutral
    )


def test_opt_out_headers_are_recognized_by_keyword(workspace, write_file):
    suppressing = [
        "npsp__Do_Not_Contact__c",
        "Opt-Out Status",
        "Deceased?",
        "Date of death",
        "No Mailings",
        "DNM",
        "Exclude from appeals",
        "Gone away",
    ]
    neutral = [
        "Email Opt Out",
        "Do not call",
        "Do Not Email",
        "Spouse Deceased",
        "No postcode",
        "Exclude from directory",
    ]
    summary = workspace.import_list(
        write_file(f"id,{','.join(suppressing + neutral)}\n1{',' * len(suppressing + neutral)}\n")
    )
    assert summary.unused == neutral


def test_import_prints_header_mapping(workspace, write_file, run_cli):
    file = write_file("Account Number,ZIP/Postal Code,gender,Occupation,house.per.week,Pets\n1,02138,F,Wizard,40,2\n")
    output = " ".join(run_cli(workspace, "import", "list", file).stdout.split())
    for expected_text in ("Account Number -> donor_id", "ZIP/Postal Code -> postal_code", "gender -> sex (protected)"):
        assert expected_text in output
    assert "occupation (0.0% usable)" in output
    assert 'Most frequent: "Wizard"' in output
    assert "Unmapped columns: house.per.week and Pets" in output
    assert 'Is "house.per.week" hours_per_week?' in output


def test_ambiguous_header_raises_until_configured(workspace, write_file):
    file = write_file("Constituent ID,Account Number,Years,Complained,Opt out\n1,2,50,,Y\n")
    with pytest.raises(AlmonerError, match=r'"Constituent ID" and "Account Number" could each be the donor_id'):
        workspace.import_list(file)
    write_settings(
        workspace, '[lists.main.columns]\ndonor_id = "account number"\nage = "Years"\ndo_not_mail = "Complained"'
    )
    workspace.import_list(file)
    assert fetch_rows(workspace, "select donor_id, age, is_opted_out from clean.donors") == [("2", 50, True)]
    write_settings(workspace, '[lists.main.columns]\ndonor_id = "Acount Number"')
    with pytest.raises(AlmonerError, match='Did you mean "Account Number"'):
        workspace.import_list(file)


def test_missing_and_duplicate_ids_are_reported_and_independent_of_row_order(workspace, write_file):
    lines = [
        *("1,Ann Made,1 Up St,50,", "1,Ann Made,1 Up St,,Y"),
        *("2,Bo Made,2 Up St,40,", "2,Cy Made,2 Up St,41,"),
        *(",Di Made,3 Up St,30,", ",,,60,", ",,,60,"),
    ]
    results = []
    for order in (lines, lines[::-1]):
        summary = workspace.import_list(write_file("\n".join(["id,name,address,age,opt out", *order])))
        results.append(
            fetch_rows(workspace, "select donor_id, full_name, age, is_opted_out from clean.donors order by 1")
        )
    assert results[0] == results[1]
    assert results[0][0] == ("1", "Ann Made", 50, True)
    assert len({donor[0] for donor in results[0]}) == summary.rows_loaded == 6
    assert (summary.ids["missing"], summary.ids["shared"], summary.rows_rejected) == (3, 2, 1)
    assert "the same person as line" in fetch_value(workspace, "select reason from clean.rejects")
