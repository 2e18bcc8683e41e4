"""Migrations, publishing and locking."""

import grp
import os
import shutil
import stat
import subprocess
import sys
from importlib.resources import files

import duckdb
import pytest

from scoring import AlmonerError, Workspace
from scoring.storage import database, migration, revisions
from scoring.storage.locks import BusyError, acquire_lock
from tests.support import NightlyDriver, fetch_rows, fetch_value, hash_workspace_files, write_settings

LIST_CSV = "id,age\n1,50\n"


def alter_warehouse(workspace, statement):
    with duckdb.connect(workspace.path / "warehouse.duckdb") as connection:
        connection.execute(statement)
    shutil.rmtree(workspace.path / "published")


def test_older_workspace_is_migrated_and_newer_one_is_rejected(scored_workspace, demo_workspace, tmp_path, monkeypatch):
    """A later release is simulated by adding one revision."""
    migrations_directory = shutil.copytree(files("scoring.migrations"), tmp_path / "migrations")
    (migrations_directory / "versions" / "9999_later.py").write_text(
        f"from alembic import op\nrevision = '9999'\ndown_revision = '{revisions.list_revisions()[-1]}'\n"
        "def upgrade():\n    op.execute('alter table meta.runs add column note varchar')\n"
    )
    with monkeypatch.context() as later_release:
        for module in (migration, revisions):
            later_release.setattr(module, "files", lambda _: migrations_directory)
        assert scored_workspace.status()["last_run"]["note"] is None
        assert fetch_value(scored_workspace, "select version_num from alembic_version") == "9999"
        upgraded = fetch_rows(scored_workspace, "from scores.latest order by rank")
    assert upgraded == fetch_rows(demo_workspace, "from scores.latest order by rank")

    before = hash_workspace_files(scored_workspace)
    for command in (scored_workspace.status, scored_workspace.score):
        with pytest.raises(AlmonerError, match=r"written by a newer Almoner \(format 9999\)"):
            command()
    assert hash_workspace_files(scored_workspace) == before


def test_outdated_views_are_replaced(workspace):
    alter_warehouse(
        workspace,
        "update meta.installed_views set fingerprint = ''; create or replace view insight.entropy as select 1",
    )
    assert fetch_value(
        workspace, "select bits from insight.entropy where column_name = 'is_high_income'"
    ) == pytest.approx(0.7963839552022132)


def test_every_definition_has_comment_and_every_relation_states_grain(demo_workspace):
    tables = "select 'table' as kind, table_name as name, comment from duckdb_tables()"
    definitions = fetch_rows(
        demo_workspace,
        f"select kind, name, comment from ({database.load_query('pipeline/installed_definitions')}) union all {tables}",
    )
    assert {kind for kind, _, _ in definitions} == {"table", "view", "macro", "macro table"}
    assert [name for _, name, comment in definitions if not comment] == []
    assert [name for kind, name, comment in definitions if kind in ("table", "view") and "Grain:" not in comment] == []


def test_obsolete_views_and_macros_are_dropped(workspace):
    alter_warehouse(
        workspace,
        """update meta.installed_views set fingerprint = ''; create view clean."Old one" as select 1;
        create macro clean."Old two"() as 1; create macro clean."Old three"() as table select 1""",
    )
    assert (
        fetch_rows(workspace, f"from ({database.load_query('pipeline/installed_definitions')}) where name like 'Old%'")
        == []
    )


def test_every_view_is_readable_and_matches_catalog_columns(census_workspace):
    catalog_query = """
        select schema_name || '.' || table_name as view, list(column_name order by column_index) as columns
        from duckdb_columns() where table_oid in (select view_oid from duckdb_views() where not internal) group by 1"""
    with database.Database((census_workspace.path / "published" / "latest.duckdb").resolve(), read_only=True) as db:
        views = {row["view"]: row["columns"] for row in db.fetch_rows(catalog_query)}
        assert {view: db.fetch_arrow(f"from {view} limit 1").column_names for view in views} == views
    assert "age" in views["clean.donors"]


def test_each_change_publishes_read_only_copy_and_prunes_old_copies(workspace, write_file):
    write_settings(workspace, "[published]\nkeep = 2")
    for age in (30, 40, 50):
        workspace.import_list(write_file(f"id,age\n1,{age}\n"))
    latest = workspace.path / "published" / "latest.duckdb"
    assert stat.S_IMODE(latest.stat().st_mode) == 0o444
    assert len(list(latest.parent.glob("run_*"))) == 2
    with duckdb.connect(latest, read_only=True) as connection:
        assert connection.sql("select age from clean.donors").fetchall() == [(50,)]
        assert fetch_value(workspace, "select age from clean.donors") == 50


def test_published_copy_works_under_any_attach_alias(demo_workspace):
    with duckdb.connect(config=database.CONFIG) as connection:
        connection.execute(f"attach '{demo_workspace.path}/published/latest.duckdb' as charity (read_only)")
        views = connection.sql("select schema_name || '.' || view_name from duckdb_views() where not internal")
        assert all(connection.sql(f"from charity.{view}").columns for (view,) in views.fetchall())
        assert connection.sql("select count(*) from charity.outreach.standing").fetchall() == [(16_281,)]


@pytest.mark.parametrize("read_only", [True, False])
def test_open_published_copy_does_not_block_nightly_and_stays_consistent(charity, read_only):
    office, latest = NightlyDriver(charity.workspace), charity.workspace.path / "published" / "latest.duckdb"
    office.write_settings("[published]\nkeep = 1")
    office.write_export("1,Made Up,1 Oak St,50,", "2,Also Made Up,2 Oak St,50,")
    latest.chmod(0o644)  # As if its owner had forced it open.
    script = (
        f"import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only={read_only}); print(flush=True); input();"
        "print(db.sql('select count(*) from clean.donors').fetchall())"
    )
    command = [sys.executable, "-c", script, latest]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as analyst:
        analyst.stdout.readline()
        office.workspace.nightly()
        assert fetch_value(office.workspace, "select count(*) from clean.donors") == 2
        assert analyst.communicate("\n")[0] == "[(1,)]\n"


def test_partial_files_are_deleted_only_from_managed_directories(workspace, write_file):
    (workspace.path / "exports").mkdir()
    for name in (".", "published", "reports", "outbox", "exports"):
        (workspace.path / name / ".partial-x").touch()
    workspace.import_list(write_file(LIST_CSV))
    assert [path.parent.name for path in workspace.path.rglob(".partial-*")] == ["exports"]


def test_lock_blocks_second_writer_but_not_readers(workspace, write_file):
    with acquire_lock(workspace.path / ".lock", "working"):
        with pytest.raises(AlmonerError, match="Another Almoner command"):
            workspace.import_list(write_file(LIST_CSV))
        assert workspace.status()["lists"] == []


def test_group_can_access_only_published_directory(workspace, write_file):
    def get_modes():
        names = (".", "published", "warehouse.duckdb", "reports")
        return [stat.S_IMODE((workspace.path / name).stat().st_mode) for name in names]

    write_settings(workspace, f'[published]\ngroup = "{grp.getgrgid(os.getgid()).gr_name}"')
    workspace.import_list(write_file(LIST_CSV))
    assert get_modes() == [0o710, 0o750, 0o600, 0o700]
    write_settings(workspace, "")
    workspace.import_list(write_file(LIST_CSV))
    assert get_modes() == [0o700, 0o700, 0o600, 0o700]


def test_workspace_works_with_special_characters_in_path_and_after_move(tmp_path, write_file):
    workspace = Workspace.create(tmp_path / "Jo's 100% [new] age=9*")
    workspace.import_list(write_file(LIST_CSV))
    assert fetch_value(Workspace(workspace.path.rename(tmp_path / "moved")), "select age from clean.donors") == 50


def test_path_with_question_mark_is_rejected(tmp_path):
    with pytest.raises(AlmonerError, match="question mark"):
        Workspace.create(tmp_path / "why?")


def test_non_workspace_directory_error_suggests_init(tmp_path):
    with pytest.raises(AlmonerError, match="almoner init"):
        Workspace(tmp_path)


def test_lock_is_private_and_released_when_holder_is_killed(tmp_path):
    lock_file = tmp_path / "outbox" / ".lock"
    script = (
        "import pathlib, sys; from scoring.storage.locks import acquire_lock\n"
        "with acquire_lock(pathlib.Path(sys.argv[1]), 'working'): print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, lock_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(BusyError, match="command is sending"), acquire_lock(lock_file, "sending"):
            pass
        holder.kill()
    with acquire_lock(lock_file, "sending"):
        assert [stat.S_IMODE(path.stat().st_mode) for path in (lock_file.parent, lock_file)] == [0o700, 0o600]
