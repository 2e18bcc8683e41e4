"""A released digest version never changes. If a test here fails, add a version instead of updating the test."""

import csv
from pathlib import Path

import pytest

from scoring.storage import Database
from scoring.storage.views import install_definition, load_bundled_sql, sort_by_dependency
from tests.support import fetch_rows

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
"""Made-up people with their digests for the secret "secret". Release 0.2.0 computed those of digests_v1.csv."""

RAW_CELLS_QUERY = """
    select
        'main' as list_name, id as donor_id, name as full_name, "first name" as first_name, "last name" as last_name,
        address, "address 2" as address_2, city, state, zip as postal_code, true as is_zip, digests as expected
    from read_csv($path, all_varchar = true, header = true, delim = ',', quote = '"', escape = '"')
"""


@pytest.mark.parametrize("version", [1, 2])
def test_frozen_macros_give_the_golden_digests_in_an_empty_database(version):
    """The database has no table, cleaning macro or file access, so a dependency on any of them is an error."""
    prefixes = tuple(f"erasure.v{earlier}_" for earlier in range(1, version + 1))
    macros = {name: text for name, text in load_bundled_sql().items() if name.startswith(prefixes)}
    with Database(Path(":memory:")) as db:
        db.materialize("golden", RAW_CELLS_QUERY, path=str(DATA_DIRECTORY / f"digests_v{version}.csv"))
        db.execute("create schema erasure; set enable_external_access = false")
        for name in sort_by_dependency(macros):
            install_definition(db, name, macros[name])
        results = db.fetch_rows(
            "select expected, string_agg(digest, ' ' order by digest) as actual "
            f"from erasure.v{version}_compute_digests('golden', 'secret') group by expected"
        )
    assert len(results) == 16
    assert [row["actual"] for row in results] == [row["expected"] for row in results]


def test_frozen_macros_read_no_setting_or_variable():
    frozen_sql = " ".join(text for name, text in load_bundled_sql().items() if name.startswith("erasure.v"))
    assert [name for name in ("getvariable", "current_setting", "getenv") if name in frozen_sql] == []


def test_version_1_digests_exclude_every_golden_person_from_an_import(workspace):
    golden_file = DATA_DIRECTORY / "digests_v1.csv"
    with golden_file.open(encoding="utf-8", newline="") as file:
        digests = [digest for row in csv.DictReader(file) for digest in row["digests"].split()]
    store_version_1_digests(workspace, digests)
    assert workspace.import_list(write_list_with_new_donor(golden_file, workspace)).rows_loaded == 1
    assert fetch_rows(workspace, "select donor_id from clean.donors") == [("99",)]


def store_version_1_digests(workspace, digests):
    (workspace.path / "erasure.key").write_text("secret")
    with Database(workspace.path / "warehouse.duckdb") as db:
        db.insert_rows("outreach.erasures", [{"digest": digest} for digest in digests], run_id=1, digest_version=1)


def write_list_with_new_donor(golden_file, workspace):
    path = workspace.path / "donors.csv"
    path.write_bytes(golden_file.read_bytes() + b"99,Zed Notreal,,,5 Oak Cove,,Madeup,NC,27258,\n")
    return path


def test_version_1_digests_match_a_row_that_returns_with_entities_or_a_float_zip(workspace, write_file):
    with (DATA_DIRECTORY / "digests_v1.csv").open(encoding="utf-8", newline="") as file:
        golden_rows = {row["id"]: row for row in csv.DictReader(file)}
    store_version_1_digests(workspace, golden_rows["1"]["digests"].split() + golden_rows["4"]["digests"].split())
    lines = [
        "id,name,address,city,zip",
        "21,Ann Madeup,5 Oak Cove,,27258.0",
        "22,Bo O&#39;Madeup,1 Elm &amp; Ash St,St. Madeup,",
        "23,Zed Notreal,5 Oak Cove,,27258.0",
    ]
    workspace.import_list(write_file("\n".join(lines)))
    assert fetch_rows(workspace, "select donor_id from clean.donors") == [("23",)]
