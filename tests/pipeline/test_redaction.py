"""Failed nights leave no cell values in run records, notices or cron's mail. Every donor is made up."""

import sqlite3
from contextlib import closing
from datetime import date

import duckdb
import pytest

from scoring import AlmonerError, Workspace
from scoring.delivery.outbox import enqueue_message, move_message
from scoring.pipeline.redaction import redact_error
from scoring.reporting.outreach_documents import render_failure_notice
from scoring.settings import EmailSettings
from scoring.storage import Database, WorkspacePaths
from scoring.storage.migration import migrate_warehouse
from tests.support import NightlyDriver, fetch_rows, read_email, write_settings

CANARY = "Zqcanary"
GIFTS = 'gifts = "other.csv"'
GIFT_HEADER = "donor id,date,amount,currency,type\n"
SUPPRESSIONS = '[suppressions]\nfiles = ["other.csv"]'


def find_files_containing(workspace, text):
    """Return the names of the workspace's files that contain `text`, other than the exports."""
    paths = [path for path in workspace.path.rglob("*") if path.is_file() and path.suffix not in (".csv", ".db")]
    contents = {
        path.name: read_email(path).get_body(("plain",)).get_content().encode()
        if path.suffix == ".eml"
        else path.read_bytes()
        for path in paths
    }
    return [name for name, content in contents.items() if text.encode() in content]


def assert_redacted(workspace, almoner, canary, cause):
    dry_run_stderr = almoner(workspace, "nightly", "--dry-run").stderr
    result = almoner(workspace, "nightly")
    [(error,)] = fetch_rows(workspace, "select error from meta.runs where status = 'failed'")
    [notice] = (workspace.path / "outbox").glob("failure-*")
    assert result.exit_code == 1
    assert (canary in dry_run_stderr) == ("withheld" in error)
    for text in (result.output, error, read_email(notice).get_content()):
        assert cause in text
        assert canary not in text
    assert find_files_containing(workspace, canary) == []


@pytest.mark.parametrize(
    ("toml", "file_name", "text", "canary", "cause"),
    [
        ("", "donors.csv", f"7,Ann {CANARY},1 Oak St\n8,Bo Madeup,2 Elm St\n", CANARY, "header row"),
        (SUPPRESSIONS, "other.csv", f"7,Ann {CANARY},1 Oak St\n", CANARY, "other.csv: "),
        ("", "donors.csv", "id,born\n1,07/11/1953\n", "07/11/1953", "Set locale"),
        ("columns = {donor_id = 'Ref'}", "donors.csv", f"7,{CANARY},Deceased\n8,Bo,No\n", CANARY, "donors.csv: "),
        (SUPPRESSIONS, "other.csv", f"7,{CANARY},Deceased\n8,Bo,No\n", CANARY, "Nothing was imported"),
        (GIFTS, "other.csv", f"7,{CANARY},Amount\n8,Bo,5\n", CANARY, "other.csv: "),
        (GIFTS, "other.csv", f"{GIFT_HEADER}1,2020-01-01,{CANARY},,\n", CANARY, "cannot be loaded"),
        (GIFTS, "other.csv", f"{GIFT_HEADER}1,{CANARY},5,,\n", CANARY, "cannot be loaded"),
        (GIFTS, "other.csv", f"{GIFT_HEADER}1,03/04/2021,5,,\n", "03/04/2021", "Set locale"),
    ],
)
def test_invalid_file_fails_the_nightly_run_without_exposing_cell_values(
    workspace, run_cli, toml, file_name, text, canary, cause
):
    office = NightlyDriver(workspace)
    office.write_settings(toml)
    office.write_export("1,Ann Madeup,1 Oak St,50,")
    (workspace.path / file_name).write_text(text)
    assert_redacted(workspace, run_cli, canary, cause)


def test_a_database_error_is_stored_without_the_drivers_text(workspace, run_cli):
    with closing(sqlite3.connect(workspace.path / "crm.db")) as connection:
        connection.executescript(f"create table donors as select '{CANARY}' as name")
    query = "select json_extract('{}', name) as id from donors"
    write_settings(workspace, f'[lists.main]\nsource = "sqlite:///{workspace.path}/crm.db"\nquery = "{query}"')
    assert_redacted(workspace, run_cli, CANARY, "OperationalError")


def test_an_unexpected_exception_is_stored_as_its_type_and_location(workspace):
    def fail_on_import(activity, _fraction):
        if activity.startswith("Reading"):
            raise KeyError(CANARY)

    NightlyDriver(workspace).write_export("1,Ann Madeup,1 Oak St,50,")
    with pytest.raises(KeyError, match=CANARY):
        Workspace(workspace.path, fail_on_import).nightly()
    assert workspace.status()["last_run"]["error"].startswith("Unexpected KeyError in scoring/lists/")
    assert find_files_containing(workspace, CANARY) == []


def test_a_duckdb_error_is_redacted(tmp_path):
    with Database(tmp_path / "test.duckdb") as db, pytest.raises(AlmonerError, match=CANARY) as error_info:
        db.fetch_value("select $cell::integer", cell=CANARY)
    assert redact_error(error_info.value).startswith("[ConversionException]")
    assert CANARY not in redact_error(error_info.value)


def test_a_quotation_with_a_masked_password_is_redacted():
    error = AlmonerError(f"the database said: bad value *** near {CANARY}. Check it.")
    error.__context__ = ValueError(f"bad value secret\n  near {CANARY}.")
    assert redact_error(error).startswith("the database said: [ValueError]. Check it. ")


def test_the_upgrade_removes_stored_cells_and_keeps_safe_errors(tmp_path):
    safe_error = "donors.csv has 10 donors, down from 20. If that is right, run `almoner nightly --accept` once."
    (tmp_path / "almoner.toml").touch()
    for name in ("published", "outbox", "reports"):
        (tmp_path / name).mkdir()
    migrate_warehouse(tmp_path / "warehouse.duckdb", "0010")
    with duckdb.connect(tmp_path / "warehouse.duckdb") as connection:
        connection.executemany(
            "insert into meta.runs (run_id, command, status, error, run_date, started_at, finished_at) "
            "values (?, 'nightly', 'failed', ?, today(), now(), now())",
            [(1, f'donors.csv: It starts "7, {CANARY}".'), (2, safe_error)],
        )
    workspace = Workspace(tmp_path)
    assert find_files_containing(workspace, CANARY) == ["warehouse.duckdb"]
    errors = fetch_rows(workspace, "select error from meta.runs where status = 'failed' order by run_id")
    assert errors == [("The message was removed by an upgrade, because it could hold donor data.",), (safe_error,)]
    assert find_files_containing(workspace, CANARY) == []


def test_erase_deletes_unredacted_notices_only(workspace):
    office, paths = NightlyDriver(workspace), WorkspacePaths(workspace.path)
    office.write_export("1,Ann Madeup,1 Oak St,50,", "2,Bo Notreal,2 Elm St,50,")
    workspace.import_list()
    office.write_export()
    with pytest.raises(AlmonerError):
        workspace.nightly()
    [redacted] = paths.outbox.glob("failure-*")
    notice = render_failure_notice(paths, date(2026, 1, 1), 'It starts "1, Ann Mad".')
    unredacted = move_message(paths, enqueue_message(paths, EmailSettings(), **vars(notice)), "sent")
    assert workspace.erase("1").files_deleted == [unredacted]
    assert list(paths.outbox.rglob("*.eml")) == [redacted]
