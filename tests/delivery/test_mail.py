"""Sending, against an SMTP server on loopback."""

import os
import socket
import ssl
import sys
import time
from contextlib import ExitStack

import pytest
import trustme

from tests.conftest import copy_workspace
from tests.smtp_server import DISCONNECT, run_smtp_server
from tests.support import NightlyDriver, fetch_value

PASSWORD, TOKEN = "made-up-password", "made-up-token"


@pytest.fixture
def office(trained_workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("ALMONER_SMTP_PASSWORD", PASSWORD)
    office = NightlyDriver(copy_workspace(trained_workspace, tmp_path / "office"))
    office.write_export("1,Made Up,1 Oak St,50,")
    return office


def configure_smtp(office, port, extra_settings=""):
    office.write_settings(
        f'[email]\nhost = "127.0.0.1"\nport = {port}\nsender = "Almoner <almoner@example.org>"\nretry_seconds = 0\n'
        f'to = ["director@example.org", "chair@example.org"]\n{extra_settings}'
    )


@pytest.fixture
def start_server(office):
    def start_smtp_server(security="starttls", is_trusted=True, name="127.0.0.1", extra_settings=""):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        authority.cert_pem.write_to_path(office.workspace.path / "ca.pem")
        server = servers.enter_context(run_smtp_server(security, context, PASSWORD))
        ca_setting = 'ca_file = "ca.pem"\n' if is_trusted else ""
        configure_smtp(
            office,
            server.port,
            f'security = "{"ssl" if security == "ssl" else "starttls"}"\n{ca_setting}{extra_settings}',
        )
        return server

    with ExitStack() as servers:
        yield start_smtp_server


@pytest.mark.parametrize("security", ["starttls", "ssl"])
def test_nightly_email_is_sent_once(office, start_server, run_cli, security):
    server = start_server(security)
    for command in ("nightly", "nightly", "report", "send"):
        assert run_cli(office.workspace, command).exit_code == 0
    [(recipients, message)] = server.received
    assert recipients == ["director@example.org", "chair@example.org"]
    assert message["Subject"].startswith("1 letter recommended")


def test_oauth_token_takes_precedence_over_password(office, start_server, monkeypatch):
    server = start_server()
    monkeypatch.setenv("ALMONER_SMTP_TOKEN", TOKEN)
    office.workspace.nightly()
    assert (server.logins, len(server.received)) == ([f"user=almoner@example.org\1auth=Bearer {TOKEN}\1\1"], 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"is_trusted": False}, "is not trusted"),
        ({"is_trusted": False, "security": "ssl"}, "is not trusted"),
        ({"name": "other.example.org"}, "is not trusted"),
        ({"security": "stripped"}, "STARTTLS"),
    ],
)
def test_password_is_not_sent_to_unverified_server(office, start_server, run_cli, options, cause):
    server = start_server(**options)
    result = run_cli(office.workspace, "nightly")
    assert (result.exit_code, cause in result.stderr, server.logins) == (1, True, [])
    assert fetch_value(office.workspace, "select count(*) from monitoring.nights") == 1
    assert office.workspace.status()["outbox"]["waiting"] == 1


def test_authentication_error_does_not_print_password(office, start_server, run_cli, monkeypatch):
    start_server()
    monkeypatch.setenv("ALMONER_SMTP_PASSWORD", "wrong-secret")
    result = run_cli(office.workspace, "nightly")
    assert ("535" in result.stderr, "wrong-secret" in result.output) == (True, False)


def test_temporary_failure_is_retried_immediately_and_on_next_run(office, start_server):
    server = start_server()
    server.data_replies = ["451 Busy"] * 4
    assert "451 Busy" in office.workspace.nightly().delivery.problems[0]
    assert (office.workspace.nightly().delivery.problems, len(server.received)) == ([], 1)


@pytest.mark.parametrize("reply", ["550 No such user", "452 Mailbox full"])
def test_refused_recipient_is_reported_and_others_receive_one_copy(office, start_server, reply):
    server = start_server()
    server.recipient_replies = {"chair@example.org": reply}
    [problem] = office.workspace.nightly().delivery.problems
    office.workspace.send()
    assert f"chair@example.org was refused: {reply}" in problem
    assert [recipients for recipients, _ in server.received] == [["director@example.org"]]


def test_unconfirmed_message_is_held_until_sent_manually(office, start_server, run_cli):
    server = start_server()
    server.data_replies = [DISCONNECT]
    first, second = (run_cli(office.workspace, "nightly") for _ in range(2))
    assert (first.exit_code, second.exit_code, len(server.received)) == (1, 0, 1)
    assert "outbox/held" in first.stderr
    assert "Held:" in second.stdout
    assert run_cli(office.workspace, "send", "--held").exit_code == 0
    assert len({message["Message-ID"] for _, message in server.received}) == len(server.received) - 1


def test_unresponsive_server_times_out(office):
    with socket.create_server(("127.0.0.1", 0)) as silent_socket:
        configure_smtp(office, silent_socket.getsockname()[1], "timeout_seconds = 0.1")
        assert "timed out" in office.workspace.nightly().delivery.problems[0]


def test_nightly_failure_notice_is_sent_to_alert_recipients(office, start_server, run_cli):
    server = start_server(extra_settings='alerts = ["data@example.org"]')
    office.export_path.unlink()
    assert run_cli(office.workspace, "nightly").exit_code == 1
    [(recipients, message)] = server.received
    assert (recipients, message["Subject"].startswith("Almoner stopped")) == (["data@example.org"], True)


def test_expired_message_is_held_instead_of_sent(office, start_server):
    message_path = office.workspace.nightly().files[0].email
    os.utime(message_path, (0, time.time() - 8 * 86_400))
    server = start_server()
    assert (len(office.workspace.send().held), server.received) == (1, [])


def test_sendmail_transport_retries_temporary_failure(office, tmp_path):
    script = tmp_path / "send mail.py"
    script.write_text(
        "import pathlib, sys\nlog = pathlib.Path(__file__).with_suffix('.log')\nis_first = not log.exists()\n"
        "log.write_text(' '.join(sys.argv[1:]) + sys.stdin.read())\nsys.exit(75 if is_first else 0)"
    )
    office.write_settings(
        f"""[email]\nsendmail = "{sys.executable} '{script}'"\nto = ["-x@example.org"]\nretry_seconds = 0"""
    )
    assert len(office.workspace.nightly().delivery.sent) == 1
    assert (
        script.with_suffix(".log").read_text().startswith("-i -f almoner@localhost -- -x@example.orgSubject: 1 letter")
    )
