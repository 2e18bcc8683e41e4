"""A workspace's own views."""

import subprocess
import sys

import duckdb
import pytest

from tests.support import NightlyDriver, fetch_rows, fetch_value

VIEW_NAMES_QUERY = "select view_name from duckdb_views() where schema_name = 'views' order by 1"


def write_views(workspace, files):
    (workspace.path / "views").mkdir(exist_ok=True)
    for name, text in files.items():
        (workspace.path / "views" / f"{name}.sql").write_bytes(text if isinstance(text, bytes) else text.encode())


def test_user_views_are_published_with_comments_and_dropped_with_their_files(charity, run_cli):
    workspace = charity.workspace
    write_views(
        workspace,
        {
            "a": "-- Jo's best.\r\n-- Grain: one row.\r\nselect max(score) as best from views.\"z's list\"; -- The end",
            "z's list": "from models.score('clean.donors')".encode("utf-16"),
            "m": "select count(*) from views.a".encode("utf-8-sig"),
        },
    )
    assert run_cli(workspace, "publish").exit_code == 0
    assert fetch_value(workspace, "from views.a") == pytest.approx(
        fetch_value(workspace, "select score from scores.latest")
    )
    assert (
        fetch_value(workspace, "select comment from duckdb_views() where view_name = 'a'")
        == "Jo's best. Grain: one row."
    )
    (workspace.path / "views" / "m.sql").unlink()
    charity.import_and_score("1,Made Up,1 Made St")
    assert fetch_rows(workspace, VIEW_NAMES_QUERY) == [("a",), ("z's list",)]
    assert workspace.status()["last_run"]["warnings"] is None


def test_invalid_user_view_is_skipped_and_reported(charity, run_cli):
    workspace, office = charity.workspace, NightlyDriver(charity.workspace)
    office.write_export("1,Made Up,1 Oak St,50,")
    invalid_views = {
        "typo": "selec 1",
        "no_column": "select nope from scores.latest",
        "after_broken": "from views.typo",
        "itself": "from views.itself",
        "empty": "-- Later.",
        "drops": "drop table scores.predictions",
        "two": "select 1; delete from scores.predictions",
        "deletes": "with gone as (delete from scores.predictions returning *) from gone",
        "reads_a_file": f"from read_csv('{office.export_path}')",
        "latin": "select 'é'".encode("latin-1"),
        "nul": "select '\0",
    }
    write_views(
        workspace, invalid_views | {"good": "select 1", "fails_when_read": "select error(donor_id) from clean.donors"}
    )
    (workspace.path / "views" / "folder.sql").mkdir()
    command = [sys.executable, "-m", "scoring", "-w", workspace.path, "nightly"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    skipped_views = sorted(line.partition(".sql was left out: ")[0] for line in result.stderr.splitlines())
    assert skipped_views == sorted(f"views/{name}" for name in [*invalid_views, "folder"])
    assert fetch_rows(workspace, VIEW_NAMES_QUERY) == [("fails_when_read",), ("good",)]
    assert fetch_value(workspace, "select count(*) from scores.predictions") == 1
    assert (
        'views/no_column.sql was left out: Binder Error: Referenced column "nope"'
        in run_cli(workspace, "status").stdout
    )
    with duckdb.connect(workspace.path / "warehouse.duckdb", read_only=True) as warehouse:
        last_run_query = "select status, len(warnings) from meta.runs order by run_id desc limit 1"
        assert warehouse.sql(last_run_query).fetchall() == [("succeeded", len(skipped_views))]
