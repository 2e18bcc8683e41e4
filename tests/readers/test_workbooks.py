"""Errors, merged cells, formulas, hidden rows, other sheets and number formats in workbooks."""

import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from scoring import AlmonerError
from scoring.readers import sheet_markup
from tests.support import fetch_rows, fetch_value, write_settings
from tests.workbooks import Formatted, Sheet, save_workbook

HEADER = ["ID", "Name", "Address", "Age", "Do Not Mail", "Deceased"]
ALL_FORMATS = ["xlsx", "ods", "xls"]
XML_FORMATS = ["xlsx", "ods"]
FLAGS_QUERY = "select donor_id, is_opted_out, is_deceased from clean.donors order by line"


def make_donor(number, *flags):
    return [number, f"Ann Madeup{'abcdefghij'[number % 10]}", f"{number} Made St", 50, *flags]


def rewrite_sheet(path, rewrite):
    original = io.BytesIO(path.read_bytes())
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, rewrite(content) if name.endswith(("sheet1.xml", "content.xml")) else content)


@pytest.fixture
def save(tmp_path):
    return lambda extension, *sheets, **options: save_workbook(tmp_path / f"book.{extension}", *sheets, **options)


@pytest.mark.parametrize("extension", [*ALL_FORMATS, "csv"])
def test_error_cell_suppresses_mail_without_marking_deceased(charity, save, extension):
    flags = [("#REF!", "N"), ("#N/A", "N"), ("N", "#VALUE!"), ("N", "#N/A"), ("#DIV/0!", "Y"), ("N", "N")]
    table = [HEADER, *(make_donor(number, *cells) for number, cells in enumerate(flags, start=1))]
    path = charity.write_csv(table, "book.csv") if extension == "csv" else save(extension, Sheet(table))
    summary = charity.workspace.import_list(path)
    assert {row["header"]: row["people"] for row in summary.unread} == {"Do Not Mail": 2, "Deceased": 1}
    assert fetch_rows(charity.workspace, "select donor_id from clean.donors where is_deceased") == [("5",)]
    charity.workspace.score()
    assert sorted(charity.select_and_export()) == ["2", "4", "6"]  # #N/A is a lookup that found no flag.


@pytest.mark.parametrize("extension", ALL_FORMATS)
def test_merged_value_applies_to_each_row(workspace, save, extension):
    donors = [make_donor(1, "Y"), make_donor(2), make_donor(3), make_donor(4), [], make_donor(5)]
    table = [["Spring list"], [], HEADER, *donors, ["Printed for the board meeting"]]
    sheet = Sheet([[None, *row] for row in table], merged=["B1:G2", "F4:F6", "B7:B8", "C7:C8", "B10:G10"])
    summary = workspace.import_list(save(extension, sheet))
    assert fetch_rows(workspace, FLAGS_QUERY) == [(str(number), number <= 3, False) for number in range(1, 6)]
    assert summary.rows_rejected == 0


@pytest.mark.parametrize("extension", ALL_FORMATS)
def test_merged_id_applies_to_each_gift(workspace, save, extension):
    table = [["Donor ID", "Date", "Amount"], [7, "2025-01-01", 10], [None, "2025-02-01", 20], [8, "2025-03-01", 5], []]
    workspace.import_gifts(save(extension, Sheet(table, merged=["A2:A3", "A4:A5", "B4:B5", "C4:C5"])))
    totals = fetch_rows(workspace, "select donor_id, sum(amount) from giving.ledger group by all order by 1")
    assert totals == [("7", 30), ("8", 5)]


@pytest.mark.parametrize("extension", ALL_FORMATS)
def test_two_row_header_is_joined(workspace, save, extension):
    table = [
        ["ID", "Details", None, "Age", "Do Not", None, "Deceased", "Spouse", None],
        [None, "Name", "Address", None, "Call", "Mail", None, "Name", "Deceased"],
        make_donor(1, "N", "Y"),
        make_donor(2, "Y", "N", "Y"),
        make_donor(3, "Y", "N", "N", "Bo Madeup", "Y"),
    ]
    workspace.import_list(save(extension, Sheet(table, merged=["A1:A2", "B1:C1", "D1:D2", "E1:F1", "G1:G2", "H1:I1"])))
    assert fetch_rows(workspace, FLAGS_QUERY) == [("1", True, False), ("2", False, True), ("3", False, False)]
    assert fetch_value(workspace, "select address from clean.donors where donor_id = '1'") == "1 Made St"


@pytest.mark.parametrize("extension", ALL_FORMATS)
def test_merge_across_flag_column_is_rejected(workspace, save, extension):
    with pytest.raises(AlmonerError, match=r"merged across an opt-out or death column \(E3\).*Unmerge"):
        workspace.import_list(save(extension, Sheet([HEADER, make_donor(1), make_donor(2, "Y")], merged=["E3:F3"])))


@pytest.mark.parametrize("extension", XML_FORMATS)
@pytest.mark.parametrize(
    ("table", "addresses"),
    [
        ([HEADER, make_donor(1, "N"), make_donor(2, "=A1", "=A2")], "E3 and F3"),
        ([HEADER, make_donor(1), ["=A2+1"]], "A3"),
        ([[*HEADER, "=A1"], make_donor(1)], "G1"),
        ([["=Z1", "=Z2"], ["=Z3"]], "A1, B1 and A2"),
    ],
)
def test_uncached_formula_is_rejected(workspace, save, extension, table, addresses):
    with pytest.raises(AlmonerError, match=rf'"Donors" has . formulas? with no cached value \({addresses}\).*save it'):
        workspace.import_list(save(extension, Sheet(table)))
    assert workspace.status()["lists"] == []


@pytest.mark.parametrize("extension", XML_FORMATS)
@pytest.mark.parametrize("label", ["Total", "Subtotal for spring", "TOTAL (USD)"])
def test_uncached_formula_in_unused_cell_adds_note(workspace, save, extension, label):
    table = [["=TODAY()"], [*HEADER, "Link"], make_donor(1, "N", "N", "=A1"), [label, None, None, "=SUM(D3:D3)"]]
    summary = workspace.import_list(save(extension, Sheet(table)))
    assert summary.rows_loaded == 1
    assert "3 formulas with no cached value (A1, G3 and D4)" in summary.notes[0]


def test_cached_empty_string_is_blank(workspace, save):
    path = save("xlsx", Sheet([HEADER, make_donor(1, "=A1"), make_donor(2, "=A2")]))

    def add_values(xml):
        xml = re.sub(rb"><f>A1</f><v ?/>", b' t="str"><f>A1</f><v></v>', xml.replace(b"<v></v>", b"<v/>"))
        return re.sub(rb"><f>A2</f><v ?/>", b' t="str"><f t="shared" si="0"/><v>Y</v>', xml)

    rewrite_sheet(path, add_values)
    assert workspace.import_list(path).notes == []
    assert fetch_rows(workspace, FLAGS_QUERY) == [("1", False, False), ("2", True, False)]


def test_placeholder_zero_counts_as_uncached(workspace, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([HEADER, make_donor(1, '=IF(A2=1,"Y","N")')]):
            sheet.write_row(index, 0, row)
    with pytest.raises(AlmonerError, match=r"no cached value \(E2\)"):
        workspace.import_list(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: xml.replace(b'"', b"'").replace(b"><c ", b">\n  <c ").replace(b"><f", b">\n<f"),
    ],
    ids=["no addresses", "namespace prefix", "single quotes and indentation"],
)
def test_equivalent_xml_serializations_are_parsed(workspace, save, monkeypatch, rewrite):
    monkeypatch.setattr(sheet_markup, "_BLOCK_BYTES", 7)
    path = save("xlsx", Sheet([HEADER, make_donor(1), make_donor(2, "N", "=A1")]))
    rewrite_sheet(path, rewrite)
    with pytest.raises(AlmonerError, match=r"no cached value \(F3\)"):
        workspace.import_list(path)


@pytest.mark.parametrize("extension", ALL_FORMATS)
@pytest.mark.parametrize("kind", ["list", "suppressions", "gifts", "results"])
def test_hidden_rows_are_rejected(workspace, save, extension, kind):
    table = [["Donor ID", "Date", "Amount", "Gave"], *([number, "2025-01-01", 10, 1] for number in range(200))]
    hidden_lines = [line for line in range(2, 202) if line not in (2, 50, 52)]
    path = save(extension, Sheet([["Notes"]], "Notes"), Sheet(table, hidden_lines=hidden_lines))
    options = {"responded": "Gave", "amount": "Amount"} if kind == "results" else {}
    with pytest.raises(AlmonerError, match=r"197 hidden or filtered rows \(3-49, 51 and 53-201\).*clear the filter"):
        getattr(workspace, f"import_{kind}")(path, **options)
    assert fetch_value(workspace, "select count(*) from outreach.suppressions") == 0


@pytest.mark.parametrize("extension", ALL_FORMATS)
def test_hidden_titles_and_empty_rows_are_ignored(workspace, save, extension):
    sheet = Sheet([["Spring list"], HEADER, make_donor(1), [], make_donor(2), []], hidden_lines=[1, 4, 6])
    assert workspace.import_list(save(extension, sheet)).rows_loaded == 2


def test_row_with_default_attributes_is_visible(workspace, save):
    path = save("xlsx", Sheet([HEADER, make_donor(1)]))
    rewrite_sheet(path, lambda xml: xml.replace(b"<row ", b'<row hidden="0" ht="15" customHeight="0" '))
    assert workspace.import_list(path).rows_loaded == 1


def test_repeated_ods_rows_and_cells_are_counted(workspace, save):
    path = save("ods", Sheet([HEADER, [], [1, None, "=A1"]]))

    def repeat(xml):
        xml = xml.replace(b"<table:table-cell/></table:table-row>", b"</table:table-row>")
        xml = xml.replace(b'"visible"></table:table-row>', b'"visible" table:number-rows-repeated="5"/>')
        return xml.replace(b"<table:table-cell/>", b'<table:table-cell table:number-columns-repeated="3"/>')

    rewrite_sheet(path, repeat)
    with pytest.raises(AlmonerError, match=r"no cached value \(E7\)"):
        workspace.import_list(path)


def test_hidden_column_is_read_and_hidden_deceased_sheet_is_rejected(workspace, save):
    path = save("xlsx", Sheet([HEADER, make_donor(1, "Y")]), Sheet([HEADER[:4], make_donor(2)], "Deceased"))
    book = openpyxl.load_workbook(path)
    book["Donors"].column_dimensions["E"].hidden = True
    book["Deceased"].sheet_state = "hidden"
    book.save(path)
    with pytest.raises(AlmonerError, match=r'deaths or opt-outs in "Deceased" \(hidden\)'):
        workspace.import_list(path)
    workspace.import_list(path, sheet="Donors")
    assert fetch_rows(workspace, FLAGS_QUERY) == [("1", True, False)]


@pytest.mark.parametrize("extension", ALL_FORMATS)
@pytest.mark.parametrize(
    "other",
    [
        Sheet([["Bo Madeup"]], "Deceased"),
        Sheet([["ID"], [1]], "2025 Opt-outs"),
        Sheet([["ID"], [1]], "Removals"),
        Sheet([["ID", "Date of Death"], [1, "2025-01-01"]], "Sheet2"),
        Sheet([["Do not mail"], [], ["ID"], [1]], "Sheet2"),
    ],
)
def test_suppression_sheet_requires_explicit_sheet_option(workspace, save, extension, other):
    path = save(extension, Sheet([HEADER, make_donor(1)]), other, Sheet([], "Dead"))
    with pytest.raises(AlmonerError, match=f'could lose deaths or opt-outs in "{other.name}"\\..*--sheet'):
        workspace.import_list(path)
    notes = workspace.import_list(path, sheet="Donors").notes
    assert notes == [f'{path.name}: the sheet "Donors" was read. Not read: "{other.name}".']


def test_every_import_lists_unread_sheets(workspace, save, run_cli):
    table = [["Donor ID", "Date", "Amount", "Gave"], *([n, "2025-01-01", n % 2 * 10, n % 2] for n in range(1, 201))]
    path = save("xlsx", Sheet(table), Sheet([["Exported for the spring appeal"]], "About"))
    for command in (["list"], ["gifts"], ["suppressions"], ["results", "--responded", "Gave", "--amount", "Amount"]):
        result = run_cli(workspace, "import", *command, path)
        assert result.output.count('book.xlsx: the sheet "Donors" was read. Not read: "About".') == 1, result.output


def test_nightly_lists_unread_sheets(charity, run_cli):
    workspace = charity.workspace
    gifts = Sheet([["Donor ID", "Gift Date", "Amount", "Gift ID"], [1, "2025-01-01", 10, 1]], "Gifts")
    save_workbook(workspace.path / "crm.xlsx", Sheet([HEADER, make_donor(1), make_donor(2)]), gifts)
    save_workbook(workspace.path / "stop.xlsx", Sheet([["ID"], [2]], "People"), Sheet([["By phone"]], "About"))
    list_settings = '[lists.main]\nsource = "crm.xlsx"\nsheet = "Donors"\ngifts = "crm.xlsx"'
    write_settings(workspace, f'{list_settings}\n[suppressions]\nfiles = ["stop.xlsx"]')
    output = run_cli(workspace, "nightly", "--accept").output
    assert sorted(re.findall(r'(\S+): the sheet "\w+" was read. Not read: "(\w+)"', output)) == [
        ("crm.xlsx", "Donors"),
        ("crm.xlsx", "Gifts"),
        ("stop.xlsx", "About"),
    ], output


@pytest.mark.parametrize("extension", ALL_FORMATS)
@pytest.mark.parametrize(("is_1904", "serial"), [(False, 45658), (True, 44196)])
def test_serial_date_uses_workbook_epoch(workspace, save, extension, is_1904, serial):
    table = [["Donor ID", "TRANSACTION_DT", "Amount"], [12345, serial, 20000], [12346, serial + 1.5, 5]]
    workspace.import_gifts(save(extension, Sheet(table), is_1904=is_1904))
    assert fetch_rows(workspace, "select donor_id, gift_date::varchar, amount from giving.ledger order by 1") == [
        ("12345", "2025-01-01", 20000),
        ("12346", "2025-01-02", 5),
    ]


@pytest.mark.parametrize("extension", ALL_FORMATS)
def test_zero_padded_numbers_are_read_as_displayed(workspace, save, extension):
    table = [
        ["ID", "ZIP"],
        [Formatted(42, "00000", "00042"), Formatted(21381234, r"00000\-0000", "02138-1234")],
        [Formatted(123456, "00000", "123456"), Formatted(2138, "00000-0000", "00000-2138")],
        [43, Formatted(272581234, r"[<=99999]00000;00000\-0000", "27258-1234")],
    ]
    workspace.import_list(save(extension, Sheet(table)))
    assert fetch_rows(workspace, "select donor_id, postal_code from clean.donors order by line") == [
        ("00042", "02138-1234"),
        ("123456", "02138"),
        ("43", "27258-1234"),
    ]


def test_corrupt_cell_value_is_not_in_error_message(workspace, save):
    path = save("xlsx", Sheet([HEADER, make_donor(1)]))
    rewrite_sheet(path, lambda xml: xml.replace(b't="n"><v>50', b't="Madeup"><v>Madeup'))
    with pytest.raises(AlmonerError, match="not a workbook that can be opened") as caught:
        workspace.import_list(path)
    assert "Madeup" not in str(caught.value)
