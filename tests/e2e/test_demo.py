"""The demo and the nightly pipeline, end to end."""

import os
import shlex
import stat
import subprocess
import sys
from contextlib import chdir, suppress

import pytest
from click.testing import CliRunner
from sklearn.metrics import fbeta_score, log_loss, roc_auc_score

from scoring import Workspace
from scoring.cli import main
from tests.support import fetch_rows, fetch_value


def test_demo_scores_meet_documented_metrics(demo_workspace):
    """The metrics are computed from the stored scores and test labels, independently of the model's record."""
    people = demo_workspace.sql("""
        select latest.score::double as score, latest.is_recommended, held_out.is_high_income
        from scores.latest
        join clean.donors using (list_name, donor_id)
        join clean.held_out on donors.line = held_out.line""")
    assert len(people) == 16_281
    auc = roc_auc_score(people.is_high_income, people.score)
    loss = log_loss(people.is_high_income, people.score)
    f_beta = fbeta_score(people.is_high_income, people.is_recommended, beta=0.5)
    assert auc >= 0.928
    assert loss <= 0.275
    assert f_beta >= 0.755
    [recorded] = fetch_rows(demo_workspace, "select auc, log_loss, f_beta from models.leaderboard where split = 'test'")
    assert recorded == pytest.approx((auc, loss, f_beta), abs=1e-6)


def test_every_demo_donor_is_marked_as_made_up_and_has_no_income(demo_workspace):
    marked_count_query = (
        "select count(*) from clean.donors where full_name like '%(made up)' and address like '%Made-up%'"
    )
    assert fetch_value(demo_workspace, marked_count_query) == 16_281
    assert not any("income" in header for header in demo_workspace.sql("from raw.donors limit 0").columns)


@pytest.fixture(scope="module")
def full_demo(tmp_path_factory):
    """The workspace that `almoner demo` creates in its default directory, and its output lines."""
    with chdir(tmp_path_factory.mktemp("full_demo")):
        output_lines = CliRunner().invoke(main, ["demo"], catch_exceptions=False).stdout.splitlines()
        return Workspace("almoner-demo"), output_lines


def test_demo_creates_default_directory_and_prints_valid_query(full_demo, monkeypatch):
    workspace, output_lines = full_demo
    monkeypatch.chdir(workspace.path.parent)
    reports = list((workspace.path / "reports").iterdir())
    assert sorted(line for line in output_lines if line.startswith("Report: ")) == sorted(
        f"Report: {path}" for path in reports
    )
    assert len(reports) == 3
    result = CliRunner().invoke(main, shlex.split(output_lines[-1])[1:], catch_exceptions=False)
    assert result.stdout.count("(made up)") == 10


def test_simulated_list_does_not_change_main_scores(full_demo, demo_workspace):
    scores_query = "select * exclude (run_id) from scores.latest where list_name = 'main' order by rank"
    assert fetch_rows(full_demo[0], scores_query) == fetch_rows(demo_workspace, scores_query)
    assert fetch_value(full_demo[0], "select count(*) from models.models") == 1


def test_simulated_campaign_trains_response_model_that_is_selected(full_demo):
    workspace, _ = full_demo
    selection = workspace.verdicts()["simulated"]
    assert (selection["labels"], selection["is_in_use"]) == ("campaigns", True)
    assert selection["model_net"] > selection["rule_net"] > selection["everyone_net"]
    outcomes_query = "select count(*), sum(amount) / count(*) - 0.75 from giving.outcomes where not is_control"
    assert fetch_rows(workspace, outcomes_query) == [(selection["people"], pytest.approx(selection["everyone_net"]))]
    assert fetch_value(workspace, "select bool_and(gift_id like 'simulated-%') from giving.gifts")
    assert fetch_value(workspace, "select count(*) from models.features where column_name = 'census_score'") == 2


@pytest.mark.parametrize("command", ["init", "demo"])
def test_non_empty_directory_is_rejected_and_unchanged(command, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = CliRunner().invoke(main, [command, str(tmp_path)], catch_exceptions=False)
    assert result.exit_code == 1
    assert "not an empty folder" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_progress_bar_is_drawn_only_on_terminal(scored_workspace):
    command = [sys.executable, "-m", "scoring", "-w", scored_workspace.path, "score"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    master_fd, slave_fd = os.openpty()
    output = b""
    with subprocess.Popen(command, stdout=slave_fd, stderr=slave_fd, env=os.environ | {"TERM": "xterm"}) as score:
        os.close(slave_fd)
        with suppress(OSError):  # Linux raises EIO when the other end of the terminal closes.
            while text := os.read(master_fd, 65_536):
                output += text
    os.close(master_fd)
    assert (score.returncode, b"Publishing" in output, b"Scored 16,281 donors" in output) == (0, True, True)


def test_workspace_permissions_exclude_other_users(demo_workspace):
    for path in [demo_workspace.path, *demo_workspace.path.iterdir(), *(demo_workspace.path / "reports").iterdir()]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@pytest.mark.parametrize("command", ["score", "report", "status", "import list"])
def test_frequent_commands_do_not_import_slow_libraries(scored_workspace, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "scoring", "-w", scored_workspace.path, *command.split()]
    import_trace = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in import_trace.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"xgboost", "sklearn", "scipy", "pandas", "sqlalchemy", "alembic"}
