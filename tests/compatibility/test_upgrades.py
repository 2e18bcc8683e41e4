"""Each release's workspace in tests/workspaces/ upgrades without losing data."""

import csv
import io
import json
import tarfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import time_machine

from scoring import Workspace
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value
from tests.workspaces.make import ERASED_DONOR

FIXTURES = sorted((Path(__file__).parents[1] / "workspaces").glob("*.tar.xz"))
HISTORY_QUERY = "select distinct run_id from scores.history"


class ReleasedWorkspace:
    """An extracted fixture, with the query results that its own release recorded."""

    def __init__(self, fixture, output_directory):
        with tarfile.open(fixture) as archive:
            archive.extractall(output_directory, filter="data")
        self.workspace = Workspace(output_directory / "workspace")
        answers = json.loads((self.workspace.path / "exports/answers.json").read_text(encoding="utf-8"))
        self.expected_rows, self.noon = answers["rows"], datetime.fromisoformat(f"{answers['day']}T12:00:00Z")

    def set_clock(self, day_offset):
        return time_machine.travel(self.noon + timedelta(day_offset, minutes=10))


@pytest.fixture(scope="module", params=FIXTURES, ids=lambda path: path.name)
def upgraded(request, tmp_path_factory):
    """The fixture, upgraded by its first command. It is shared, so tests must not change it."""
    released = ReleasedWorkspace(request.param, tmp_path_factory.mktemp("upgraded"))
    with released.set_clock(0):
        released.workspace.status()
    return released


def serialize_rows(table, columns):
    """Return the sorted rows with only `columns`, because a later release may add others."""
    return sorted(json.dumps([row.get(name, "missing column") for name in columns]) for row in table)


def read_letters(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_each_released_format_has_a_fixture():
    assert {"0.1.0-format-0005.tar.xz", "0.2.0-format-0010.tar.xz"} <= {path.name for path in FIXTURES}


def test_recorded_queries_return_the_same_rows(upgraded):
    for query, expected in upgraded.expected_rows.items():
        actual = io.StringIO()
        upgraded.workspace.write_sql(query, actual, "json")
        # The text of a verdict may be reworded.
        columns = [name for name in expected[0] if (query, name) != ("from models.verdicts", "reason")]
        assert serialize_rows(json.loads(actual.getvalue()), columns) == serialize_rows(expected, columns), query


def test_campaign_export_is_unchanged(upgraded, tmp_path):
    expected = read_letters(upgraded.workspace.path / "exports/spring.csv")
    with upgraded.set_clock(0):
        actual = read_letters(
            copy_workspace(upgraded.workspace, tmp_path / "copy").export("spring", tmp_path / "spring.csv").path
        )
    assert serialize_rows(actual, expected[0]) == serialize_rows(expected, expected[0])


def test_next_nightly_run_preserves_suppressions_erasures_and_history(upgraded, tmp_path):
    workspace = copy_workspace(upgraded.workspace, tmp_path / "copy")
    with (workspace.path / "exports/main.csv").open("a", encoding="utf-8", newline="") as export:
        export.write("80,Di Madeup-New,80 Oak St,Madeup,MA,02138,,,70,Graduate,Boss\r\n")
        export.write(
            f"81,{ERASED_DONOR['name']},{ERASED_DONOR['id']} Oak Street,Madeup,MA,02138,,,70,Graduate,Boss\r\n"
        )
    steps_query = "select donor_id, step from outreach.standing where list_name = 'main'"
    initial_steps = dict(fetch_rows(workspace, steps_query))
    with upgraded.set_clock(1):
        workspace.nightly()
        workspace.select("summer", letters=1000)
        summer = {
            letter["donor_id"] for letter in read_letters(workspace.export("summer", tmp_path / "summer.csv").path)
        }
        for kind in ("data", "models", "campaign"):
            workspace.report(kind)

    assert (
        fetch_value(workspace, "select count(*) from clean.donors where full_name = $name", name=ERASED_DONOR["name"])
        == 0
    )
    cooldown_ids = {donor for donor, step in initial_steps.items() if step == "mailed recently"}
    assert len(cooldown_ids) >= 20
    assert summer - {letter["donor_id"] for letter in read_letters(workspace.path / "exports/spring.csv")} == {
        "80",
        *(donor for donor, step in initial_steps.items() if step == "eligible"),
    }
    assert not summer & {*cooldown_ids, "3", "4", "10", "11"}
    assert set(fetch_rows(workspace, HISTORY_QUERY)) > set(fetch_rows(upgraded.workspace, HISTORY_QUERY))
    # The promoted logistic model is refitted, and float32 rounding in its preprocessing moves a score by about 1e-6.
    scores = "select (list_name, donor_id)::varchar, score from scores.latest where donor_id != '80'"
    expected_scores = dict(fetch_rows(upgraded.workspace, scores))
    assert dict(fetch_rows(workspace, scores)) == pytest.approx(expected_scores, abs=1e-5)


def test_suppressions_and_letters_survive_an_export_without_flags(upgraded, tmp_path):
    workspace = copy_workspace(upgraded.workspace, tmp_path / "copy")
    export_path = workspace.path / "exports/main.csv"
    header, *records = csv.reader(export_path.read_text(encoding="utf-8").splitlines())
    unflagged = [[*record[:6], "", "", *record[8:]] for record in records if len(record) == len(header)]
    # Donors 3, 4 and 10 opted out, died and are in a suppression file. Each returns under a second id.
    duplicates = [[f"new-{record[0]}", *record[1:]] for record in unflagged if record[0] in ("3", "4", "10")]
    with export_path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *unflagged, *duplicates])
    with upgraded.set_clock(1):
        workspace.nightly()
        letters = read_letters(workspace.export("spring", tmp_path / "spring.csv").path)

    expected = {(row["list_name"], row["donor_id"]) for row in upgraded.expected_rows["from outreach.suppressed"]}
    expected |= {("main", "new-3"), ("main", "new-4"), ("main", "new-10")}
    assert set(fetch_rows(workspace, "select list_name, donor_id from outreach.suppressed")) == expected
    expected_letters = read_letters(upgraded.workspace.path / "exports/spring.csv")
    assert serialize_rows(letters, expected_letters[0]) == serialize_rows(expected_letters, expected_letters[0])
