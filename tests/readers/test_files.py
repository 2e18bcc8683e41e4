"""A table loads identically in every supported format and dialect, or is rejected with the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import AlmonerError
from scoring.readers import limits, text_file
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, hash_workspace_files

TABLE = [
    ["Constituent ID", "Name", "Address", "State", "ZIP", "Age"],
    ["00042", "José O’Brien", "1 Made-up St, Flat 2", "MA", "02138", "61"],
    ["42", "Ann Null", "#3 O'Made Rd", "TX", "78701", "35"],
    ["#7", 'Sam "Made Up" Day', "NA", "NJ", "07030", "48"],
]
EXPECTED = [(*row[:5], float(row[5])) for row in TABLE[1:]]
DONORS_QUERY = "select donor_id, full_name, address, state, postal_code, age from clean.donors order by line"


def format_csv(table, **dialect):
    output = io.StringIO()
    csv.writer(output, **{"lineterminator": "\n"} | dialect).writerows(table)
    return output.getvalue()


def build_zip(*contents):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for index, content in enumerate(contents):
            archive.writestr(f"donors{index}.csv", content)
    return output.getvalue()


def get_loader(workspace):
    """Return the loader of the list, from the record of the last run."""
    inputs = json.loads(fetch_value(workspace, "select inputs from meta.runs order by run_id desc limit 1"))
    return next(source["loader"] for source in inputs if source["kind"] == "list")


CLEAN_CSV = format_csv(TABLE)
FILE_VARIANTS = {
    "clean.csv": CLEAN_CSV,
    "no-last-newline.csv": CLEAN_CSV.rstrip(),
    **{f"{name}.csv": CLEAN_CSV.encode(name) for name in ("cp1252", "utf-16", "utf-16-le", "utf-8-sig")},
    **{f"separator-{ord(separator)}.txt": format_csv(TABLE, delimiter=separator) for separator in ";\t|"},
    "comma-space.csv": format_csv(TABLE, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "sep-line.csv": "sep=:\n" + format_csv(TABLE, delimiter=":"),
    "crlf.csv": format_csv(TABLE, lineterminator="\r\n"),
    "crlf-quoted.csv": format_csv(TABLE, lineterminator="\r\n", quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    **{
        f"notes-{len(inner)}-{len(outer)}.csv": format_csv(
            [[*row, f"Made-up{inner}notes"] for row in TABLE], lineterminator=outer
        )
        for inner in ("\n", "\r\n")
        for outer in ("\n", "\r\n")
    },
    "left-aligned.txt": "".join("".join(cell.ljust(24) for cell in row).rstrip() + "\r\n" for row in TABLE),
    "right-aligned.txt": "".join("".join(cell.rjust(24) for cell in row) + "\n" for row in TABLE),
    "runs-of-spaces.txt": "".join("   ".join(row) + "\n" for row in TABLE),
    "single-spaces.txt": format_csv(TABLE, delimiter=" "),
    "cr.csv": CLEAN_CSV.replace("\n", "\r"),
    "mixed-ends.csv": CLEAN_CSV.replace("\n", "\r\n", 2),
    "titled.csv": "Made-up donors, by name\nName:,Spring,,,,\n\n" + CLEAN_CSV,
    "gaps-and-totals.csv": format_csv(
        [*TABLE[:2], [], [""] * 6, TABLE[0], *TABLE[2:], ["Total", "", "", "", "", "144"]]
    ),
    "footnote.csv": CLEAN_CSV + "\nExported on a made-up day\n\n\n",
    "trailing-commas.csv": format_csv([TABLE[0], *([*row, ""] for row in TABLE[1:])]),
    "index-and-twins.csv": format_csv(
        [["", *TABLE[0], *["Reserved"] * 7], *([0, *row, *"abcdefg"] for row in TABLE[1:])]
    ),
    "forced-text.csv": format_csv([TABLE[0], *([f'="{row[0]}"', *row[1:]] for row in TABLE[1:])]),
    "tabs.xls": format_csv(TABLE, delimiter="\t"),
    "packed.csv.gz": gzip.compress(CLEAN_CSV.encode("cp1252")),
    "packed.csv.bz2": bz2.compress(CLEAN_CSV.encode()),
    "packed.csv.xz": lzma.compress(CLEAN_CSV.encode()),
    "packed.zip": build_zip(CLEAN_CSV),
    "age=9/donors[1]'s *.csv": CLEAN_CSV,
}
INVALID_FILES = {
    "empty.csv": ("", "it is empty"),
    "blank.csv": ("\n  \n", "it is empty"),
    "header.csv": ("id,age\n", "a header but no rows"),
    "letter.txt": ("Dear friend,\nthank you.\n", "no row near the top names a column"),
    "photo.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
    "cut.csv.gz": (gzip.compress(CLEAN_CSV.encode())[:60], "cut off"),
    "wrong.bz2": ("id,age\n1,30\n", "is not a .bz2 file"),
    "two.zip": (build_zip(CLEAN_CSV, CLEAN_CSV), "it holds 2 files"),
    "cut.xlsx": (b"PK\x03\x04 and no more", "not a workbook"),
    "cut.parquet": (b"PAR1 and no more", "not a Parquet file"),
    "ragged.csv": ("id,name,age\n1,A,2\n2,B\n3,C,4,5\n", "2 of its 3 rows cannot be loaded, starting at line 3"),
    "open-quote.csv": ('id,name,age\n1,"A,2\n2,B,3\n3,"C,4\n4,D,5\n', "quotation mark on line 2"),
    "cut-in-quotes.csv": ('id,name\n1,A\n2,"Private', "quotation mark on line 3"),
    "no-header.csv": ("1,Private A,Health\n2,Private B,Education\n3,Private C,Arts\n", "no header row"),
    "no-header-first-row.csv": ("1,Private A,Education\n2,Private B,Arts\n", "no header row"),
    "no-header-no-numbers.csv": ("Private A,Oak,Arts\nPrivate B,Elm,Education\nC,Ash,Law\n", "no header row"),
    "no-header-two-words.csv": ("A,1961-04-03,Arts,Phone\nPrivate,1970-01-02,Education,Email\n", "no header row"),
    "sorted-header.csv": ("1,Private A,30\n2,B,40\nid,name,age\nx,C,50\n7,D,60\n", "row 3 names columns"),
    "space-in-cell.txt": ("id name age\n1 Ann 30\n2 Private Name 40\n", "line 3 does not divide into its 3"),
    "unaligned-gap.txt": ("id   name   age\n1   Private   30\n2   40\n", "line 3 does not divide into its 3"),
    "ambiguous-header.txt": ("id  state remark\n1   MA    x\n", "one column or 2"),
    "long-in-bytes.csv": ("id,note\n1," + "é" * 1_050_000 + "\n", "longer than 2,000,000 bytes"),
    "long-record.csv": ('id,note\n1,"' + ("é" * 500 + "\n") * 2100 + '"\n', "longer than 2,000,000 bytes"),
    "wide.csv": ("id," + ",".join(map(str, range(limits.MAX_COLUMNS))) + "\n", "the limit is 2,000"),
    "long.csv": ("id,age\n1," + "9" * (limits.MAX_LINE_BYTES + 1), "longer than 2,000,000"),
}


@pytest.fixture(scope="module")
def shared_workspace(census_workspace, tmp_path_factory):
    return copy_workspace(census_workspace, tmp_path_factory.mktemp("files") / "workspace")


@pytest.mark.parametrize("name", FILE_VARIANTS)
def test_file_variants_load_identical_rows(shared_workspace, write_file, name):
    summary = shared_workspace.import_list(write_file(FILE_VARIANTS[name], name), accept=True)
    assert fetch_rows(shared_workspace, DONORS_QUERY) == EXPECTED
    assert (summary.rows_loaded, summary.rows_rejected) == (3, 0)
    assert get_loader(shared_workspace) == "duckdb"


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_file_is_rejected_with_cause_and_changes_nothing(shared_workspace, write_file, run_cli, name):
    content, cause = INVALID_FILES[name]
    before = hash_workspace_files(shared_workspace)
    result = run_cli(shared_workspace, "import", "list", write_file(content, name))
    assert result.exit_code == 1
    assert f"{name}: " in result.stderr
    assert cause in result.stderr
    assert "Private" not in result.stderr
    assert hash_workspace_files(shared_workspace) == before


@pytest.mark.parametrize("kind", ["list", "census"])
def test_missing_file_error_names_path(shared_workspace, run_cli, kind):
    result = run_cli(shared_workspace, "import", kind, "nowhere.csv")
    assert (result.exit_code, "there is no file at nowhere.csv" in result.stderr) == (1, True)


def test_rejected_rows_have_source_line_numbers_and_counts_reconcile(shared_workspace, write_file):
    lines = ["Title", "", "id,name,age", "1,One,Too,30", '2,"Two\nLines",40', "", "3,C,50", "4,D,60", "5,E,70", "6,F"]
    summary = shared_workspace.import_list(write_file("\n".join(lines)), accept=True)
    assert fetch_rows(shared_workspace, "select source, line, reason, cells[1] from clean.rejects order by line") == [
        ("donors.csv", 4, "4 cells, where the header has 3", "1"),
        ("donors.csv", 11, "2 cells, where the header has 3", "6"),
    ]
    assert fetch_rows(shared_workspace, "select line, donor_id from clean.donors order by 1") == [
        (5, "2"),
        (8, "3"),
        (9, "4"),
        (10, "5"),
    ]
    assert (summary.rows_read, summary.rows_loaded, summary.rows_rejected, summary.rows_skipped) == (9, 4, 2, 3)
    assert get_loader(shared_workspace) == "python"


def test_aligned_columns_preserve_empty_cells_and_inner_spaces(shared_workspace, write_file):
    lines = [
        "Made-up donors",
        "",
        "id name          Do Not Mail   Age",
        "-- ------------  -----------   ---",
        "1  Ann Madeup                   30",
        "22 Bo  Notreal   Y",
        "3                              101",
        "",
        "(3 rows)",
    ]
    shared_workspace.import_list(write_file("\n".join(lines)), accept=True)
    assert fetch_rows(shared_workspace, 'select _line, id, name, "Do Not Mail", Age from raw.donors order by 1') == [
        (5, "1", "Ann Madeup", None, "30"),
        (6, "22", "Bo  Notreal", "Y", None),
        (7, "3", None, None, "101"),
    ]


@pytest.mark.parametrize("gap", [" ", "    "])
def test_space_separated_census_needs_no_header(shared_workspace, write_file, gap):
    row = "State-gov 77516 Bachelors 13 Never-married Sales Own-child White Male 0 0 40 United-States"
    shared_workspace.import_list(write_file(f"39 {row}\n50 {row}\n".replace(" ", gap)), accept=True)
    assert fetch_rows(shared_workspace, "select line, age, hours_per_week from clean.donors order by 1") == [
        (1, 39, 40),
        (2, 50, 40),
    ]


@pytest.mark.parametrize("content", ["Donor Name\nAnn Madeup\n", "Street Address\n1 Oak St\n", "Donor ID\n7\n"])
def test_single_column_is_not_split_at_spaces(shared_workspace, write_file, content):
    header, cell = content.splitlines()
    shared_workspace.import_list(write_file(content), accept=True)
    assert fetch_value(shared_workspace, f'select "{header}" from raw.donors') == cell


def test_only_complete_repeated_header_is_skipped(shared_workspace, write_file):
    summary = shared_workspace.import_list(write_file("Deceased,id\nDeceased,1\nDeceased, id\n,2\n"), accept=True)
    assert fetch_rows(shared_workspace, "select donor_id, is_deceased from clean.donors order by line") == [
        ("1", True),
        ("2", False),
    ]
    assert summary.rows_skipped == 1


@pytest.mark.parametrize(
    "top",
    [
        "Report:,Spring,2026\nid,name,age",
        "Donor,Contact,Other\nid,name,age",
        "Printed,2026-01-02,by Ann\nid,name,age",
        "Education\nid,name,age",
        "ref,name,2025",
        "id,1,2",
    ],
)
def test_titles_and_numeric_headers_are_not_detected_as_data(shared_workspace, write_file, top):
    assert (
        shared_workspace.import_list(write_file(f"{top}\n1,Ann Madeup,30\n2,Education,40\n"), accept=True).rows_loaded
        == 2
    )


@pytest.mark.parametrize("last_name", ["José O’Brien", "Two\nLines"])
def test_non_ascii_or_multiline_cell_after_first_block_is_loaded(shared_workspace, write_file, last_name):
    table = [
        ["id", "name", "zip"],
        *([index, "Made Up Plain Name", 78701] for index in range(150_000)),
        ["x", last_name, "02138"],
    ]
    content = format_csv(table).encode("cp1252")
    assert len(content) > 2 * text_file.BLOCK_BYTES
    assert shared_workspace.import_list(write_file(content), accept=True).rows_loaded == 150_001
    assert fetch_rows(
        shared_workspace, "select line, full_name, postal_code from clean.donors where donor_id = 'x'"
    ) == [(150_002, last_name, "02138")]
    assert (
        fetch_value(shared_workspace, "select count(*) from clean.donors where try_cast(donor_id as int) + 2 = line")
        == 150_000
    )


@settings(max_examples=20)
@given(cells=st.lists(st.sampled_from(["", '""', "a", " "]), max_size=6), index=st.integers(0, 4))
def test_row_of_wrong_width_is_rejected_regardless_of_trailing_cells(shared_workspace, tmp_path_factory, cells, index):
    lines = [f"{id_},Made Up,50," for id_ in range(4)]
    lines.insert(index, ",".join(["odd", *cells]))
    path = tmp_path_factory.mktemp("width") / "donors.csv"
    path.write_text("\n".join(["id,name,age,opt out", *lines, ""]))
    rejected = [row["line"] for row in shared_workspace.import_list(path, accept=True).first_rejects]
    assert rejected == ([] if len(cells) == 3 else [index + 2])


def test_extra_comma_is_rejected_when_last_cell_is_empty(shared_workspace, write_file):
    summary = shared_workspace.import_list(
        write_file("id,name,age,note\n1,A,30,\n2,Madeup, Bo,50,\n3,C,40,\n"), accept=True
    )
    assert [(row["line"], row["cells"][2]) for row in summary.first_rejects] == [(3, "Bo")]


def test_raw_table_preserves_cell_text(shared_workspace, write_file):
    shared_workspace.import_list(write_file('id,Age,Note\n1,"21.0 ",N/A\n'), accept=True)
    assert fetch_rows(shared_workspace, "select _source, _line, Age, Note from raw.donors") == [
        ("donors.csv", 2, "21.0 ", "N/A")
    ]
    assert fetch_rows(shared_workspace, "select age, other_columns['Note'] from clean.donors") == [(21, "N/A")]


def test_reimporting_identical_file_changes_nothing(shared_workspace, write_file):
    shared_workspace.import_list(write_file(CLEAN_CSV), accept=True)
    before = fetch_rows(shared_workspace, "from raw.sources")
    assert shared_workspace.import_list(write_file(CLEAN_CSV)).is_unchanged
    assert fetch_rows(shared_workspace, "from raw.sources") == before


cells = st.text(st.sampled_from(list("ab é,;\t|\"'#\n\\")), max_size=6)


@settings(max_examples=25)
@given(
    notes=st.lists(st.tuples(cells, cells), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.booleans(),
)
def test_arbitrary_cells_round_trip_in_any_dialect(shared_workspace, tmp_path_factory, notes, separator, quoting, gap):
    table = [["id", "age", "a", "b"], *[[]] * gap, *([index, 30, *pair] for index, pair in enumerate(notes))]
    path = tmp_path_factory.mktemp("any") / "donors.csv"
    path.write_text(format_csv(table, delimiter=separator, quoting=quoting), encoding="utf-8")
    shared_workspace.import_list(path, accept=True)
    loaded_rows = fetch_rows(
        shared_workspace, "select coalesce(trim(a), ''), coalesce(trim(b), '') from raw.donors order by _line"
    )
    assert loaded_rows == [(a.strip(" "), b.strip(" ")) for a, b in notes]


@settings(max_examples=40)
@given(body=st.text(st.sampled_from(list('1a ,,,"""\n\n\r')), max_size=40))
def test_malformed_file_loads_last_line_or_reports_unclosed_quote(shared_workspace, tmp_path_factory, body):
    path = tmp_path_factory.mktemp("mangled") / "donors.csv"
    text = "id,name,age\n" + "".join(f"d{index},Made Up,30\n" for index in range(40)) + body + "\nlast,Made Up,40\n"
    path.write_bytes(text.encode())
    try:
        summary = shared_workspace.import_list(path, accept=True)
    except AlmonerError as error:
        outcome = str(error)
    else:
        assert summary.rows_loaded == fetch_value(shared_workspace, "select count(*) from clean.donors")
        outcome = fetch_value(shared_workspace, "select donor_id from clean.donors order by line desc limit 1")
    assert outcome == "last" or "quotation mark on line" in outcome


def test_workbook_table_is_found_on_second_sheet(shared_workspace, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this made-up export"])
    sheet = book.create_sheet("Donors")
    for row in ([], ["Spring list"], [None, "ID", "State", "ZIP", "Born"], [None, 42, "MA", 2138, date(1961, 4, 3)]):
        sheet.append(row)
    sheet["D4"].number_format = "00000"
    book.save(tmp_path / "donors.xlsx")
    shared_workspace.import_list(tmp_path / "donors.xlsx", accept=True)
    assert fetch_rows(shared_workspace, "select line, donor_id, postal_code, age > 60 from clean.donors") == [
        (4, "42", "02138", True)
    ]

    book.copy_worksheet(sheet)["B4"] = 43
    book.save(tmp_path / "donors.xlsx")
    with pytest.raises(AlmonerError, match=r'"Donors" and "Donors Copy" could each be.*--sheet'):
        shared_workspace.import_list(tmp_path / "donors.xlsx", accept=True)
    shared_workspace.import_list(tmp_path / "donors.xlsx", sheet="Donors Copy", accept=True)
    assert fetch_value(shared_workspace, "select donor_id from clean.donors") == "43"


@pytest.mark.parametrize("source_format", ["xlsx", "ods", "xls", "parquet", "frame"])
def test_typed_formats_load_identical_rows(shared_workspace, tmp_path, source_format):
    frame = pd.DataFrame(EXPECTED, columns=TABLE[0])
    path = tmp_path / f"donors.{source_format}"
    if source_format == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Donors")
        for index, row in enumerate([TABLE[0], *EXPECTED]):
            for column, cell in enumerate(row):
                sheet.write(index, column, cell)
        book.save(path)
    elif source_format == "parquet":
        frame.to_parquet(path)
    elif source_format != "frame":
        frame.to_excel(path, index=False)
    shared_workspace.import_list(frame if source_format == "frame" else path, accept=True)
    assert fetch_rows(shared_workspace, DONORS_QUERY) == EXPECTED
    assert get_loader(shared_workspace) == {"parquet": "parquet", "frame": "dataframe"}.get(source_format, "workbook")


def test_typed_numbers_are_not_reinterpreted(shared_workspace):
    shared_workspace.import_list(
        pd.DataFrame({"id": [42, None], "capital gain": [1.234, 2.345], "age": [30, "forty"]}), accept=True
    )
    assert fetch_rows(shared_workspace, "select donor_id[:4], capital_gain, age from clean.donors order by line") == [
        ("42", 1.234, 30),
        ("auto", 2.345, None),
    ]
