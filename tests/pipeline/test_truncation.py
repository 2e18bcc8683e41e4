"""A configured suppression file or gift export that is cut off fails the nightly run. Every donor is made up."""

import pytest

from scoring import AlmonerError
from tests.support import NightlyDriver, fetch_rows

SUPPRESSION_SETTINGS = '[suppressions]\nfiles = ["extra.csv"]'
GIFTS = "donor id,date,amount\n9,2024-01-05,25\n"
STORED_QUERY = (
    "select donor_id, 0 from outreach.suppressed union all select donor_id, amount from giving.gifts order by 1"
)


@pytest.fixture
def office(charity):
    office = NightlyDriver(charity.workspace)
    office.write_export("1,Made Up,1 Made St,50,", "9,Al Notreal,9 Elm St,50,", "19,Cy Mockson,19 Ash St,50,")
    return office


@pytest.mark.parametrize(
    ("toml", "previous_text", "truncated_text"),
    [
        (SUPPRESSION_SETTINGS, "id\n9\n", "id\n9\n1"),
        (SUPPRESSION_SETTINGS, "id,name\n9,Al", "id,name\r\n9,Al\r\n1"),
        ('gifts = "extra.csv"', GIFTS, f"{GIFTS}19,2024-02-01,15"),
        ('gifts = "extra.csv"', GIFTS.strip(), f"{GIFTS}19,2024-0"),
    ],
)
def test_truncated_file_fails_the_nightly_run_until_accepted(office, toml, previous_text, truncated_text):
    workspace, path = office.workspace, office.workspace.path / "extra.csv"
    office.write_settings(toml)
    path.write_text(previous_text)
    workspace.nightly()
    expected = fetch_rows(workspace, STORED_QUERY)
    path.write_text(truncated_text)
    with pytest.raises(AlmonerError, match=r"extra\.csv: .*cut off.*nightly --accept"):
        workspace.nightly()
    assert fetch_rows(workspace, STORED_QUERY) == expected
    workspace.nightly(accept=True)
    workspace.nightly()


def test_suppression_file_that_never_has_a_final_line_end_passes(office):
    office.write_settings(SUPPRESSION_SETTINGS)
    for text in ("id\n9", "id\n9\n19"):
        (office.workspace.path / "extra.csv").write_text(text)
        office.workspace.nightly()
    assert fetch_rows(office.workspace, STORED_QUERY) == [("19", 0), ("9", 0)]
