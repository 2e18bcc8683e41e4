"""The published copy, from pandas through SQLAlchemy and from DuckDB 1."""

import json
import os
import subprocess

import duckdb
import pytest

from scoring.storage import load_query
from tests.conftest import copy_workspace
from tests.e2e.test_docs import extract_code_blocks
from tests.support import fetch_rows, write_settings

FOR_DUCKDB_1 = "[published]\nfor_duckdb_1 = true\n"
CLIENT = """
import duckdb, json, sys
assert duckdb.__version__.startswith("1."), duckdb.__version__
with duckdb.connect() as connection:
    connection.execute(f"set enable_progress_bar = false; attach '{sys.argv[1]}' as other (read_only)")
    assert connection.sql("from other.scores.latest").fetchall()
copy = duckdb.connect(sys.argv[1], read_only=True)
copy.execute("set enable_progress_bar = false")
results = {}
for query in json.load(sys.stdin):
    try:
        results[query] = copy.sql(query).fetchall()
    except duckdb.Error as error:
        results[query] = str(error)
json.dump(results, sys.stdout)
"""


def assert_same_results_in_duckdb_1(workspace, queries):
    if "ALMONER_TEST_DUCKDB_1" not in os.environ:
        pytest.skip("ALMONER_TEST_DUCKDB_1 names no Python that has DuckDB 1")
    latest = workspace.path / "published" / "latest.duckdb"
    command = [os.environ["ALMONER_TEST_DUCKDB_1"], "-c", CLIENT, latest]
    results = json.loads(subprocess.check_output(command, input=json.dumps(queries), text=True))
    with duckdb.connect(latest, read_only=True) as copy:
        assert results == {query: [list(row) for row in copy.sql(query).fetchall()] for query in queries}


@pytest.fixture(scope="module")
def duckdb_1_workspace(demo_workspace, tmp_path_factory):
    workspace = copy_workspace(demo_workspace, tmp_path_factory.mktemp("older") / "workspace")
    write_settings(workspace, FOR_DUCKDB_1)
    (workspace.path / "views").mkdir()
    (workspace.path / "views" / "top.sql").write_text("select if(rank < 4, 1, 0) from scores.latest where rank < 9")
    workspace.select("spring", letters=100)
    return workspace


def test_documented_client_examples_run(demo_workspace, monkeypatch):
    monkeypatch.chdir(demo_workspace.path)
    for example in extract_code_blocks("docs/sql.md", "python"):
        names = {}
        exec(example, names)
        assert list(names["top"]["rank"]) == list(range(1, 11))


def test_duckdb_1_storage_format_is_published_and_readable(duckdb_1_workspace, demo_workspace):
    with duckdb.connect(duckdb_1_workspace.path / "published" / "latest.duckdb", read_only=True) as copy:
        [(tags,)] = copy.sql("select tags from duckdb_databases() where not internal").fetchall()
    assert tags["storage_version"] == "v1.2.0+"
    for relation in ("scores.latest", "models.score('clean.donors')"):
        scores = f"select donor_id, score from {relation} where list_name = 'main' order by all"
        assert fetch_rows(duckdb_1_workspace, scores) == fetch_rows(demo_workspace, scores)
    uncommented = f"select name from ({load_query('pipeline/installed_definitions')}) where comment is null"
    assert fetch_rows(duckdb_1_workspace, uncommented) == [("top",)]
    assert duckdb_1_workspace.report().page.exists()


def test_duckdb_1_returns_same_results(duckdb_1_workspace):
    views = fetch_rows(
        duckdb_1_workspace, "select schema_name || '.' || view_name from duckdb_views() where not internal"
    )
    queries = [f"select count(hash(columns(*))) from (from {view} limit 50)" for (view,) in views]
    queries += [
        "select donor_id, rank, is_recommended::int from scores.latest where rank < 50 order by all",
        "select (sum(score::double) * 100)::int from models.score('clean.donors')",
        "select (sum(score::double) * 100)::int from scores.as_of(99)",
        "select donor_id, addressee from outreach.letters order by all",
        "select step, count(*) from outreach.standing group by all order by all",
    ]
    assert_same_results_in_duckdb_1(duckdb_1_workspace, queries)


def test_erasure_removes_name_from_duckdb_1_copies(charity):
    def find_copies_with_name():
        return [path for path in (charity.workspace.path / "published").iterdir() if b"Zyxwv" in path.read_bytes()]

    write_settings(charity.workspace, FOR_DUCKDB_1)
    charity.import_and_score("1,Ann Zyxwv,1 Oak St", "2,Bo Notreal,2 Elm St")
    assert find_copies_with_name()
    charity.workspace.erase("1")
    assert find_copies_with_name() == []
    assert fetch_rows(charity.workspace, "select donor_id from scores.latest") == [("2",)]
