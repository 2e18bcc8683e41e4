"""An incremental import processes only the changed rows, and gives the same result as a full import."""

import csv
import io
from collections import Counter
from datetime import timedelta

import pandas as pd
import pytest
import time_machine
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from scoring import AlmonerError
from scoring.pipeline import incremental_import
from scoring.readers import row_diff
from tests.conftest import copy_workspace
from tests.support import NightlyDriver, fetch_rows, fetch_value, write_settings

HEADER = ["id", "name", "address", "city", "zip", "age", "opt out"]
UNCHANGED_ROWS = [
    [f"S{index}", f"Made Up{index}", f"{index} Steady St", "Madeup", "02138", 20 + index, ""] for index in range(60)
]
STATE_QUERIES = [
    "select * exclude (source_id, other_columns) from clean.donors",
    "select * exclude (source_id) from staged.mailing_donors",
    "select line, reason from clean.rejects",
    "select rows_read, rows_loaded, rows_skipped from clean.imports where kind = 'list'",
    "from clean.coverage",
    "select donor_id, marks from outreach.suppressed",
    "select donor_id, score, rank, is_recommended from scores.latest",
    "select donor_id, score from scores.predictions",
    "select donor_id, step from outreach.standing",
]

donors = st.tuples(
    st.sampled_from(["1", "2", "3", "003", ""]),
    st.sampled_from(["Ann Madeup", "A. Madeup", "Bo\nMadeup", 'Cy "C" Madeup']),
    st.sampled_from(["1 Oak St", "1 OAK STREET", "5 Steady St", ""]),
    st.sampled_from(["Madeup", ""]),
    st.sampled_from(["02138", "02139", ""]),
    st.sampled_from(["25", "50"]),
    st.sampled_from(["", "", "Y"]),
) | st.sampled_from([("too", "short"), (), UNCHANGED_ROWS[7]])
exports = st.lists(st.tuples(st.integers(0, 60), donors), max_size=5)


def build_export(extra_rows):
    table = list(UNCHANGED_ROWS)
    for index, donor in extra_rows:
        table.insert(index, donor)
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *table])
    return text.getvalue()


def read_state(workspace):
    return Counter((select, row) for select in STATE_QUERIES for row in fetch_rows(workspace, select))


def get_last_stored_id(workspace):
    table = f"raw.file_{fetch_value(workspace, 'select max(source_id) from raw.sources where is_current')}"
    return fetch_value(workspace, f"select arg_max(id, rowid) from {table}")


@settings(max_examples=4, phases=[Phase.generate])  # Shrinking would take minutes.
@given(st.lists(exports, min_size=3, max_size=3))
def test_incremental_imports_equal_full_imports(trained_workspace, tmp_path_factory, nights):
    offices = [
        NightlyDriver(copy_workspace(trained_workspace, tmp_path_factory.mktemp("office") / "workspace"))
        for _ in range(2)
    ]
    extra_rows = []
    for added in nights:
        extra_rows = extra_rows[2:] + added
        for office, max_inserted_fraction in zip(offices, (1, -1), strict=True):
            office.export_path.write_text(build_export(extra_rows), newline="")
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(row_diff, "MAX_INSERTED_FRACTION", max_inserted_fraction)
                office.workspace.nightly(accept=True)
        incremental, full = (read_state(office.workspace) for office in offices)
        assert list(incremental - full) == list(full - incremental) == []


NEIGHBOUR, MOVED = "2,Bo Madeup,1 Oak Street,50,,,Madeup,02138", "2,Bo Madeup,1000 Faraway Street,50,,,Madeup,02138"


@pytest.mark.parametrize(
    "next_rows", [[], [MOVED], [NEIGHBOUR, MOVED]], ids=["deleted", "moved", "replaced by a fuller row"]
)
def test_inserting_or_deleting_a_neighbour_updates_an_inferred_postal_code(charity, next_rows):
    row_without_postal_code = "1,Ann Madeup,1 Oak St,50,,,Madeup,"
    others = [f"S{index},Made Up,{index} Steady St,50,{'Y' if index == 0 else ''}" for index in range(20)]
    households_query = "select distinct household from staged.mailing_donors where donor_id in ('1', '2')"
    charity.import_and_score(row_without_postal_code, *others)
    initial_households = fetch_rows(charity.workspace, households_query)
    charity.import_and_score(NEIGHBOUR, row_without_postal_code, *others)
    [shared_household] = fetch_rows(charity.workspace, households_query)
    charity.import_and_score(*next_rows, row_without_postal_code, *others)
    assert (
        fetch_rows(charity.workspace, f"{households_query} and donor_id = '1'")
        == initial_households
        != [shared_household]
    )


def test_updating_a_row_does_not_match_an_opt_out_to_a_similar_id(charity):
    others = ["42,Ann Madeup,1 Oak St", *(f"S{index},Made Up,{index} Steady St" for index in range(20))]
    charity.import_and_score("0042,Bo Other,2 Elm St", *others)
    charity.import_suppressions("id", "42")
    charity.import_and_score("0042,Bo Other,3 Elm St", "9,Ann Madeup,1 Oak Street", *others)
    assert [donor for donor, step in sorted(charity.get_eligibility_steps().items()) if step == "opted out"] == [
        "42",
        "9",
    ]


def test_unclosed_quote_in_a_changed_line_is_rejected(charity, write_file):
    charity.workspace.import_list(write_file(build_export([])))
    with pytest.raises(AlmonerError, match="quotation mark on line 5"):
        charity.workspace.import_list(write_file(build_export([]).replace("Made Up3,", '"Made Up3,')))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_second_file_import_stores_only_changed_records(charity, write_file, line_end):
    text = build_export([]).replace("Madeup,", '"Made\r\nup",')
    charity.workspace.import_list(write_file(text))
    charity.workspace.import_list(write_file(text.replace("Made Up3,", '"Made\r\nOver",').replace("\r\n", line_end)))
    assert get_last_stored_id(charity.workspace) == "S3"
    assert fetch_rows(charity.workspace, "select _line, name from raw.donors where id in ('S3', 'S4') order by 1") == [
        (8, "Made\nOver"),
        (11, "Made Up4"),
    ]


def test_second_dataframe_import_stores_only_changed_rows(charity):
    frame = pd.DataFrame(UNCHANGED_ROWS, columns=HEADER)
    charity.workspace.import_list(frame)
    frame.loc[3, "opt out"] = "Y"
    charity.workspace.import_list(frame[1:])
    assert fetch_rows(charity.workspace, "select donor_id, line from clean.donors where is_opted_out") == [("S3", 3)]
    assert get_last_stored_id(charity.workspace) == "S3"


def test_birthday_updates_the_score_when_the_file_is_unchanged(charity):
    office = NightlyDriver(charity.workspace)
    tomorrow = pd.Timestamp.now() + timedelta(days=1)
    birth_dates = [tomorrow - pd.DateOffset(years=28), tomorrow - pd.DateOffset(years=50, months=3)]
    office.export_path.write_text(
        "id,birth date\n" + "".join(f"{index},{day:%Y-%m-%d}\n" for index, day in enumerate(birth_dates))
    )
    scores = "select age, score from scores.latest join clean.donors using (donor_id) order by donor_id"
    office.workspace.nightly()
    before_birthday, control = fetch_rows(office.workspace, scores)
    with time_machine.travel(timedelta(days=1)):
        office.workspace.nightly()
    after_birthday, next_control = fetch_rows(office.workspace, scores)
    assert (before_birthday[0], after_birthday[0], next_control) == (27, 28, control)
    assert after_birthday[1] > before_birthday[1]


def test_full_import_is_used_when_an_incremental_import_exceeds_the_memory_limit(charity, monkeypatch):
    write_settings(charity.workspace, "memory_mb = 400")
    monkeypatch.setattr(incremental_import, "INCREMENTAL_ROWS_PER_MB", 0.1)
    frame = pd.DataFrame(UNCHANGED_ROWS, columns=HEADER)
    charity.workspace.import_list(frame)
    frame.loc[3, "opt out"] = "Y"
    charity.workspace.import_list(frame)
    assert fetch_rows(charity.workspace, "select donor_id from clean.donors where is_opted_out") == [("S3",)]
    assert get_last_stored_id(charity.workspace) == "S59"
