"""Cells that programs write in place of a missing value: empty dates and spreadsheet errors. All donors are made up."""

import pytest

from scoring import AlmonerError
from tests.support import fetch_rows

EMPTY_DATES = [
    "0000-00-00", "00/00/0000", "0000-00-00 00:00:00", "00000000", "00:00:00", "12:00:00 AM", "1/0/1900", "00/01/1900",
    "0-Jan-00", "12/30/1899", "1899-12-31 00:00:00", "\\N", "-", "#N/A", "#NV",
]  # fmt: skip
PLACEHOLDER_DATES = ["1900-01-01", "1/1/1900", "1753-01-01T00:00:00", "0001-01-01", "12/31/9999"]
REAL_DATES = ["2020-01-01", "1/1/2000", "10/10/2010 00:00", "30/12/1999", "1-Jan-00"]


@pytest.mark.parametrize(
    ("header", "flag", "expected"),
    [("Date of Death", "is_deceased", REAL_DATES), ("Opt Out Date", "is_opted_out", PLACEHOLDER_DATES + REAL_DATES)],
)
def test_empty_date_leaves_flag_unset(charity, header, flag, expected):
    cells = EMPTY_DATES + PLACEHOLDER_DATES + REAL_DATES
    table = [["id", "age", header], *([index, 50, cell] for index, cell in enumerate(cells))]
    charity.workspace.import_list(charity.write_csv(table, "dates.csv"), "dates")
    flagged = fetch_rows(charity.workspace, f"select donor_id::int from clean.donors where {flag} order by 1")
    assert [cells[index] for (index,) in flagged] == expected


def test_spreadsheet_error_in_contact_field_is_missing(charity):
    charity.import_and_score(
        "1,#N/A,#12 Oak St",
        "2,Bo Notreal,#REF!,50,,,#REF!,#REF!",
        "#N/A,Cy Made,3 Ash St,50,Y",
        "#N/A,Di Made,4 Yew St",
    )
    charity.workspace.select("spring", letters=10)
    letters = charity.export_campaign()
    assert sorted(letter["address"] for letter in letters) == ["#12 Oak St", "4 Yew St"]
    assert [cell for letter in letters for cell in letter.values() if "N/A" in cell] == []


def test_six_digit_dates_are_not_read_as_serial_dates(charity):
    table = [["Donor ID", "Date", "Amount"], [1, "11526", 10], [1, "30426", 10], [1, "113025", 10]]
    with pytest.raises(AlmonerError, match="3 of its 3 rows"):
        charity.workspace.import_gifts(charity.write_csv(table, "gifts.csv"))
