"""Headers, encodings and sheets that could lose an opt-out or mark a living donor as deceased."""

import pandas as pd
import pytest

from scoring import AlmonerError
from scoring.readers import text_file
from scoring.readers.headers import normalize_header
from tests.conftest import copy_workspace
from tests.support import fetch_rows
from tests.workbooks import Sheet, save_workbook

FLAGS_QUERY = "select is_opted_out, is_deceased from clean.donors order by line"
NO_FLAG, OPTED_OUT, DECEASED = (False, False), (True, False), (False, True)


@pytest.fixture(scope="module")
def shared_workspace(census_workspace, tmp_path_factory):
    return copy_workspace(census_workspace, tmp_path_factory.mktemp("ambiguous") / "workspace")


def import_flags(workspace, path):
    workspace.import_list(path, accept=True)
    return fetch_rows(workspace, FLAGS_QUERY)


def build_grouped_table(group, headers):
    return [
        ["Donor", "", group, ""],
        ["ID", "Name", *headers],
        ["1", "Ann Madeup", "Y", ""],
        ["2", "Bo Notreal", "", "2025-01-01" if headers[1] == "Date" else "Y"],
    ]


def format_rows(table, separator=","):
    return "".join(separator.join(row) + "\n" for row in table)


@pytest.mark.parametrize("separator", [",", ";", "\t", "  "])
@pytest.mark.parametrize(("index", "flag"), [(0, "Do Not Mail"), (2, "Deceased")])
def test_data_row_with_flag_word_is_not_a_header(shared_workspace, write_file, separator, index, flag):
    table = [[f"A{n}", f"Ann Madeup{n}", f"{n} Made St", "50", flag if n == index else ""] for n in range(5)]
    with pytest.raises(AlmonerError, match="no header row"):
        shared_workspace.import_list(write_file(format_rows(table, separator)), accept=True)


@pytest.mark.parametrize(
    ("group", "headers", "expected"),
    [
        ("Deceased", ["Y/N", "Date"], [DECEASED, DECEASED]),
        ("Do Not Contact By", ["Mail", "Phone"], [OPTED_OUT, NO_FLAG]),
        ("Opt Out", ["E-mail", "Post"], [NO_FLAG, OPTED_OUT]),
        ("Do Not", ["Call", "Mail"], [NO_FLAG, OPTED_OUT]),
        ("Spouse", ["Birthday", "Deceased"], [NO_FLAG, NO_FLAG]),
    ],
)
def test_group_header_is_joined_if_merged_and_rejected_in_csv(
    workspace, tmp_path, write_file, group, headers, expected
):
    table = build_grouped_table(group, headers)
    path = save_workbook(tmp_path / "book.xlsx", Sheet(table, merged=["A1:B1", "C1:D1"]))
    assert import_flags(workspace, path) == expected
    with pytest.raises(AlmonerError, match=r"two rows, 1 and 2.*column 4"):
        workspace.import_list(write_file(format_rows(table)), accept=True)


@pytest.mark.parametrize(
    ("group", "headers"),
    [("Deceased", ["Yes", "No"]), ("OK to contact", ["Mail", "Phone"]), ("Donor or spouse", ["Note", "Deceased"])],
)
def test_ambiguous_merged_group_is_rejected(shared_workspace, tmp_path, group, headers):
    path = save_workbook(tmp_path / "book.xlsx", Sheet(build_grouped_table(group, headers), merged=["C1:D1"]))
    with pytest.raises(AlmonerError, match="one header row"):
        shared_workspace.import_list(path, accept=True)


def test_subheader_row_in_csv_is_rejected(shared_workspace, write_file):
    with pytest.raises(AlmonerError, match=r"two rows, 1 and 2.*column 5"):
        shared_workspace.import_list(write_file("ID,Name,Age,Do Not Contact,\n,,,Phone,Mail\n1,Ann Madeup,50,,Y\n"))


@pytest.mark.parametrize(
    ("top", "merged"),
    [
        (["Deceased and living donors", "", "", ""], "A1:D1"),
        (["Do not mail review", "", "", ""], "A1:C1"),
        (["", "Contact details", "", ""], "B1:D1"),
        (["", "", "Suppressions", ""], "C1:D1"),
    ],
)
@pytest.mark.parametrize("is_csv", [False, True])
def test_title_or_neutral_group_is_ignored(workspace, tmp_path, write_file, top, merged, is_csv):
    table = [top, *build_grouped_table("", ["Do Not Mail", "Deceased"])[1:]]
    path = (
        write_file(format_rows(table))
        if is_csv
        else save_workbook(tmp_path / "book.xlsx", Sheet(table, merged=[merged]))
    )
    assert import_flags(workspace, path) == [OPTED_OUT, DECEASED]


@pytest.mark.parametrize("space", ["&nbsp;", "&#160;", "&#x20;", "&amp;nbsp;"])
def test_entities_in_header_are_decoded(workspace, write_file, space):
    path = write_file(f"ID,Name,Do{space}Not{space}Mail\n1,Ann Madeup,Y\n2,Bo Notreal,\n")
    assert import_flags(workspace, path) == [OPTED_OUT, NO_FLAG]


def test_incomplete_or_unknown_entity_is_not_decoded():
    assert [normalize_header(header) for header in ("Gifts&notes", "Gifts&notes;")] == ["giftsnotes"] * 2


@pytest.mark.parametrize("block_bytes", [16, text_file.BLOCK_BYTES])
@pytest.mark.parametrize(("encodings", "line"), [(["utf-8", "cp1252"], 3), (["cp1252", "utf-8"], 2)])
def test_mixed_encodings_are_rejected(shared_workspace, write_file, monkeypatch, block_bytes, encodings, line):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", block_bytes)
    content = b"id,name\n" + b"".join("1,Zoë Made\n".encode(encoding) for encoding in encodings)
    with pytest.raises(AlmonerError, match=f"mixes encodings.*line {line} is the first"):
        shared_workspace.import_list(write_file(content), accept=True)


def test_cp1252_with_a_valid_utf8_sequence_is_loaded(shared_workspace, write_file):
    shared_workspace.import_list(write_file("id,name\n1,JOSÉ’S Madeup\n2,René Notreal\n".encode("cp1252")), accept=True)
    assert fetch_rows(shared_workspace, "select name from raw.donors order by _line") == [
        ("JOSÉ’S Madeup",),
        ("René Notreal",),
    ]


def test_suppression_workbook_with_second_table_requires_sheet(workspace, tmp_path):
    sheets = Sheet([["ID", "Name"], [1, "Ann Madeup"]], "2025"), Sheet([["Who"], ["Bo Notreal"]], "2026")
    path = save_workbook(tmp_path / "stop.xlsx", *sheets)
    with pytest.raises(AlmonerError, match=r'"2025" and "2026" each have data.*file of its own.*--sheet 2026`'):
        workspace.import_suppressions(path)
    workspace.import_suppressions(path, sheet="2025")
    assert fetch_rows(workspace, "select count(*) > 0 from outreach.suppressions") == [(True,)]


@pytest.mark.parametrize(
    ("name", "is_death_sheet"),
    [("Deceased", True), ("RIP", True), ("In Memoriam", True), ("Removals", False), ("Dead or opted out", False)],
)
def test_recommended_command_has_reason_only_for_deaths(shared_workspace, tmp_path, name, is_death_sheet):
    path = save_workbook(tmp_path / "book.xlsx", Sheet([["ID", "Age"], [1, 50]]), Sheet([["Bo Notreal"]], name))
    with pytest.raises(AlmonerError, match="could lose deaths") as caught:
        shared_workspace.import_list(path, accept=True)
    assert ("--reason deceased`" in str(caught.value)) == is_death_sheet


@pytest.mark.parametrize("last_flag", ["Y", ""])
@pytest.mark.parametrize("writer", ["pandas", "excel"])
def test_headers_separated_by_one_space_are_divided(workspace, write_file, writer, last_flag):
    table = [
        ["ID", "Full Name", "City", "ZIP", "Age", "Do Not Mail", "Deceased"],
        ["1", "Annabel Madeup", "New Madeton", "02138", "50", "Y", ""],
        ["2", "Bo Notreal", "Madeton", "02138", "", "", last_flag],
    ]
    if writer == "pandas":
        content = pd.DataFrame(table[1:], columns=table[0]).to_string(index=False) + "\n"
    else:
        content = "".join("{:>5} {:<16}{:<12}{:>6}{:>4} {:<12}{}\n".format(*row) for row in table)
    assert import_flags(workspace, write_file(content)) == [OPTED_OUT, DECEASED if last_flag else NO_FLAG]
    assert fetch_rows(workspace, "select City from raw.donors order by _line") == [("New Madeton",), ("Madeton",)]


def test_dos_end_of_file_byte_is_ignored(workspace, write_file):
    assert import_flags(workspace, write_file(b"id,Deceased\r\n1,\r\n2,Y\r\n\x1a")) == [NO_FLAG, DECEASED]
    assert fetch_rows(workspace, "select ending from raw.sources where kind = 'list' and is_current") == [("whole",)]
