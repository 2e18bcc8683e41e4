"""Reading lists from other databases, and writing scores back to them and to files."""

import os

import openpyxl
import pandas as pd
import pytest
import sqlalchemy as sa

from scoring import AlmonerError
from scoring.storage import query_output, remote
from tests.support import fetch_rows, write_settings


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """A database with a table of made-up donors."""
    url = f"sqlite:///{tmp_path}/crm.db" if request.param == "sqlite" else os.environ.get("ALMONER_TEST_POSTGRES_URL")
    if url is None:
        pytest.skip("ALMONER_TEST_POSTGRES_URL is not set")
    for statement in (
        "drop table if exists people",
        "drop table if exists almoner_scores",
        "create table people (id integer, name text, dob date, capital_gain numeric, deceased boolean)",
        "insert into people values (1, 'José Madeup', '1961-04-03', null, false),"
        "(2, '100% Made: Up', null, 1.234, true), (3, null, '1990-01-01', 5, null)",
    ):
        execute_sql(url, statement)
    return url


def execute_sql(url, statement):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        result = connection.execute(sa.text(statement))
        return result.all() if result.returns_rows else None


def test_table_or_query_is_read_in_batches(workspace, url, monkeypatch):
    monkeypatch.setattr(remote, "BATCH_ROWS", 1)
    workspace.import_list(url, table="people")
    assert fetch_rows(
        workspace, "select donor_id, full_name, age > 60, capital_gain, is_deceased from clean.donors order by 1"
    ) == [
        ("1", "José Madeup", True, None, False),
        ("2", "100% Made: Up", None, 1.234, True),
        ("3", None, False, 5, False),
    ]
    assert fetch_rows(workspace, "select loader from raw.sources where kind = 'list'") == [("database",)]
    assert workspace.import_list(url, table="people").is_unchanged
    monkeypatch.setenv("CRM_URL", url)
    write_settings(
        workspace, """[lists.main]\nsource = "${CRM_URL}"\nquery = "select * from people where name like '%: Up'" """
    )
    assert workspace.import_list(accept=True).rows_loaded == 1


def test_password_is_not_printed_or_stored(workspace, url, run_cli):
    parsed = sa.make_url(url)
    if not parsed.password:
        url = parsed.set(drivername="nosuchdriver", username="jo", password="made-up-secret", host="localhost")
        parsed, url = url, url.render_as_string(hide_password=False)
    wrong_url = parsed.set(password=f"{parsed.password}-wrong").render_as_string(hide_password=False)
    results = [run_cli(workspace, "import", "list", source, "--table", "people") for source in (url, wrong_url)]
    results.append(run_cli(workspace, "import", "list", url, "--query", "select nonsense"))
    assert [result.exit_code for result in results[1:]] == [1, 1]
    assert not any(parsed.password in result.output for result in results)
    assert parsed.password not in str(fetch_rows(workspace, "from raw.sources"))


def test_missing_sqlite_file_is_not_created(workspace, tmp_path):
    with pytest.raises(AlmonerError, match="no such database file"):
        workspace.import_list(f"sqlite:///{tmp_path}/typo.db", table="people")
    assert not (tmp_path / "typo.db").exists()


def test_write_back_to_table_is_atomic(scored_workspace, url, monkeypatch):
    totals_query = "select count(*), sum(score) from almoner_scores"
    for _ in range(2):
        scored_workspace.write_back(url)
    [before] = execute_sql(url, totals_query)
    assert tuple(before) == pytest.approx(
        fetch_rows(scored_workspace, "select count(*), sum(score) from scores.latest")[0]
    )

    monkeypatch.setattr(query_output, "BATCH_ROWS", 1000)
    execute_sql(url, "delete from almoner_scores where rank > 2000")
    execute_sql(url, "create unique index fails_late on almoner_scores ((rank % 3000))")
    [before] = execute_sql(url, totals_query)
    with pytest.raises(AlmonerError, match="Nothing was written"):
        scored_workspace.write_back(url)
    assert execute_sql(url, totals_query)[0][0] == before[0] == 2000


def test_write_back_does_not_overwrite_unrelated_table(demo_workspace, url):
    with pytest.raises(AlmonerError, match='"people" has other columns'):
        demo_workspace.write_back(url, table="people")
    assert execute_sql(url, "select count(*) from people") == [(3,)]


def test_write_back_to_file_keeps_ids_as_text(workspace, write_file, tmp_path, run_cli):
    workspace.import_list(write_file("id,age\n00042,50\n=1+1,20\n7,\n"))
    workspace.score()
    for extension in ("csv", "xlsx", "parquet"):
        assert run_cli(workspace, "write-back", tmp_path / f"scores.{extension}").exit_code == 0
    assert pd.read_csv(tmp_path / "scores.csv", dtype=str).donor_id.tolist() == ["00042", "'=1+1", "7"]
    parquet = pd.read_parquet(tmp_path / "scores.parquet")
    assert parquet.donor_id.tolist() == ["00042", "=1+1", "7"]
    assert parquet.unscored_reason.notna().tolist() == parquet.score.isna().tolist() == [False, False, True]
    cells = openpyxl.load_workbook(tmp_path / "scores.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [("00042", "s"), ("=1+1", "s"), ("7", "s")]
    assert ".csv, .xlsx and .parquet" in run_cli(workspace, "write-back", tmp_path / "scores.pdf").stderr
