"""An erased person is in no file of the workspace, and no import restores them. Every donor is made up."""

import quopri

import duckdb
import pytest

from scoring import AlmonerError
from scoring.storage import database
from tests.support import fetch_rows, fetch_value

HEADER = "id,name,address,city,zip,age,education,marital status,occupation,opt out,note"
ERASED_ROW = "Zq71x,Quilla Zanzibar,77 Xylophone Way,Ypsilon,02138,50,PhD,Married,Xenon lawyer,,likes quokkas"
OTHER_ROWS = [f"{index},Made Up{index},{index} Oak St,Madeup,02138,50,PhD,Married,Teacher,," for index in range(1, 6)]
ERASED_TEXTS = [b"Zq71x", b"Quilla", b"Zanzibar", b"Xylophone", b"Ypsilon", b"Xenon", b"quokkas", b"Tw1n"]


@pytest.fixture(autouse=True)
def disable_compression(monkeypatch):
    """Compression would hide a name from a search of the bytes."""
    monkeypatch.setitem(database.CONFIG, "disabled_compression_methods", "fsst,dict_fsst,dictionary,zstd")


def find_erased_texts(workspace):
    matches = set()
    for path in filter(lambda path: path.is_file(), workspace.path.rglob("*")):
        content = quopri.decodestring(path.read_bytes()) if path.suffix == ".eml" else path.read_bytes()
        matches |= {(path.parent.name, text) for text in ERASED_TEXTS if text.lower() in content.lower()}
    return matches


def import_rows(workspace, write, *lines, name="main"):
    return workspace.import_list(write("\n".join([HEADER, *lines, *OTHER_ROWS])), name, accept=True)


def test_erasure_removes_the_donor_from_every_file_and_from_later_imports(workspace, write_file, tmp_path):
    duplicate_row = ERASED_ROW.replace("Zq71x", "Tw1n").replace("Way", "WAY.")
    import_rows(workspace, write_file, ERASED_ROW, ERASED_ROW + " a lot", ERASED_ROW + ",one too many")
    import_rows(workspace, write_file, duplicate_row, name="other")
    for name in ("main", "other"):
        workspace.score(name)
    workspace.report()
    workspace.select("spring", letters=10)
    workspace.export("spring", tmp_path / "mail.csv")
    workspace.import_suppressions(write_file("name,address,zip\nQuilla Zanzibar,77 Xylophone Way,02138", "stop.csv"))
    unrelated_report = workspace.report(list_name="other").page
    initial_matches = find_erased_texts(workspace)
    assert {directory for directory, _ in initial_matches} == {"workspace", "published", "reports", "outbox"}
    assert {text for _, text in initial_matches} == set(ERASED_TEXTS)

    erasure = workspace.erase("Zq71x")
    assert find_erased_texts(workspace) == set()
    assert ([donor.donor_id for donor in erasure.records], erasure.exported_campaigns) == (
        ["Zq71x", "Tw1n"],
        ["spring"],
    )
    assert unrelated_report.exists()
    assert fetch_value(workspace, "select count(*) from outreach.letters") == 5
    assert fetch_value(workspace, "select min(remaining) from outreach.waterfall") == 5
    assert fetch_rows(workspace, "select rows_loaded from clean.imports where kind = 'list'") == [(5,), (5,)]
    assert workspace.reasons("1")

    moved_row = ERASED_ROW.replace("77 Xylophone", "1 New")
    summary = import_rows(
        workspace, write_file, ERASED_ROW.replace("Zq71x", "new").upper(), moved_row, ERASED_ROW + ",ragged"
    )
    assert (summary.rows_loaded, {row["reason"] for row in summary.first_rejects}) == (5, {"erased on request"})
    workspace.import_suppressions(write_file("id,name\nZq71x,Quilla Zanzibar", "stop.csv"))
    assert find_erased_texts(workspace) == set()


def test_erasure_preserves_a_namesake_at_another_address_and_the_same_id_on_another_list(charity):
    charity.import_and_score(
        "1,Ann Madeup,1 Oak St", "2,Ann Madeup,1 Oak St,50,,,Elsewhere,78701", "3,Bo Madeup,1 Oak St"
    )
    charity.workspace.erase("1")
    charity.import_and_score("1,Someone Else,8 Far Rd", name="other")
    assert fetch_rows(charity.workspace, "select list_name, donor_id from clean.donors order by all") == [
        ("main", "2"),
        ("main", "3"),
        ("other", "1"),
    ]


def test_erasure_key_is_not_published_and_imports_fail_without_it(charity):
    charity.import_and_score("1,Ann Madeup,1 Oak St", "2,Bo Notreal,2 Elm St")
    charity.workspace.erase("1")
    key_path = charity.workspace.path / "erasure.key"
    assert key_path.read_bytes() not in (charity.workspace.path / "published" / "latest.duckdb").read_bytes()
    with duckdb.connect(charity.workspace.path / "warehouse.duckdb", read_only=True) as connection:
        assert connection.sql("select count(*) from outreach.erasures").fetchall() == [(3,)]
    key_path.write_text("\n")
    with pytest.raises(AlmonerError, match=r"erasure\.key is missing or empty"):
        charity.import_and_score("1,Ann Madeup,1 Oak St")
    key_path.unlink()
    with pytest.raises(AlmonerError, match=r"erasure\.key is missing"):
        charity.import_and_score("1,Ann Madeup,1 Oak St")


def test_erasure_updates_coverage(charity):
    charity.import_and_score(
        "1,Ann Madeup,1 Oak St", "2,Ann Madeup,1 Oak St", "3,Bo Notreal,2 Elm St", "4,Cy Mockson,3 Ash St,"
    )
    coverage_query = "select recorded, share from clean.coverage where column_name = 'age'"
    assert fetch_rows(charity.workspace, coverage_query) == [(3, 0.75)]
    charity.workspace.erase("1")
    assert fetch_rows(charity.workspace, coverage_query) == [(1, 0.5)]
    charity.workspace.erase("3")
    charity.workspace.erase("4")
    assert fetch_value(charity.workspace, "select sum(recorded) from clean.coverage") == 0
    assert charity.workspace.report("data").page.exists()
