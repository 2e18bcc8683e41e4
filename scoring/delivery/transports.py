"""Sending one message by SMTP or sendmail, and classifying the result."""

import os
import shlex
import smtplib
import ssl
import subprocess
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import parseaddr
from pathlib import Path
from typing import Literal

from scoring.settings import EmailSettings

_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class SendResult:
    state: Literal["sent", "temporary", "blocked", "refused", "unconfirmed"]
    """`blocked` is a configuration error, which a retry cannot fix. `refused` is a permanent rejection."""
    problem: str = ""


@dataclass(frozen=True)
class SendRequest:
    content: bytes
    recipients: list[str]
    is_last_attempt: bool
    before_sending: Callable[[], None]
    """Called at the point after which the message may have been delivered."""


def send_by_smtp(settings: EmailSettings, workspace_directory: Path, request: SendRequest) -> SendResult:
    try:
        with closing(_open_connection(settings, workspace_directory)) as server:
            if blocked_result := _authenticate_client(server, settings):
                return blocked_result
            result = _transfer_message(server, parseaddr(settings.sender)[1], request)
            with suppress(OSError):  # The server has replied, so a failed QUIT does not change the result.
                server.quit()
            return result
    except ssl.SSLCertVerificationError as error:
        problem = f"the certificate of {settings.host} is not trusted ({error.verify_message}); no password was sent"
        return SendResult("blocked", f"{problem}. For a private authority, set ca_file under [email]")
    except smtplib.SMTPResponseException as error:
        return SendResult(
            "temporary" if error.smtp_code < 500 else "blocked", _format_reply(error.smtp_code, error.smtp_error)
        )
    except (smtplib.SMTPNotSupportedError, ssl.SSLError, FileNotFoundError, UnicodeError) as error:
        return SendResult("blocked", f"{error} Check port, security and ca_file under [email]")
    except OSError as error:
        return SendResult("temporary", f"{settings.host}:{settings.smtp_port} could not be reached ({error})")


def send_by_sendmail(settings: EmailSettings, _workspace_directory: Path, request: SendRequest) -> SendResult:
    command = [
        *shlex.split(str(settings.sendmail)),
        "-i",
        "-f",
        parseaddr(settings.sender)[1],
        "--",
        *request.recipients,
    ]
    request.before_sending()
    try:
        process = subprocess.run(
            command,
            input=request.content.replace(b"\r\n", b"\n"),
            capture_output=True,
            timeout=settings.timeout_seconds,
        )
    except subprocess.TimeoutExpired:
        return SendResult("unconfirmed", f"{command[0]} timed out after {settings.timeout_seconds:g} seconds")
    except OSError as error:
        return SendResult("blocked", f"{command[0]} could not be run ({error.strerror})")
    if process.returncode == 0:
        return SendResult("sent")
    problem = f"{command[0]} exited with {process.returncode}: {process.stderr.decode(errors='replace').strip()}"
    return SendResult(
        "temporary" if process.returncode == os.EX_TEMPFAIL else "unconfirmed" if process.returncode < 0 else "refused",
        problem,
    )


def _open_connection(settings: EmailSettings, workspace_directory: Path) -> smtplib.SMTP:
    # smtplib's default context does not verify certificates.
    context = ssl.create_default_context(cafile=workspace_directory / settings.ca_file if settings.ca_file else None)
    host, port, timeout = str(settings.host), settings.smtp_port, settings.timeout_seconds
    if settings.security == "ssl":
        return smtplib.SMTP_SSL(host, port, timeout=timeout, context=context)
    server = smtplib.SMTP(host, port, timeout=timeout)
    try:
        if settings.security == "starttls":
            server.starttls(context=context)
    except BaseException:
        server.close()
        raise
    return server


def _authenticate_client(server: smtplib.SMTP, settings: EmailSettings) -> SendResult | None:
    password, token = os.environ.get("ALMONER_SMTP_PASSWORD"), os.environ.get("ALMONER_SMTP_TOKEN")
    if (password or token) and settings.security == "none" and settings.host not in _LOOPBACK_HOSTS:
        return SendResult("blocked", 'security = "none" would send the password unencrypted. Use "starttls" or "ssl"')
    server.ehlo_or_helo_if_needed()
    user = settings.username or parseaddr(settings.sender)[1]
    if token:
        # XOAUTH2 reports a failure as a second challenge, which requires an empty response.
        server.auth("XOAUTH2", lambda challenge=None: "" if challenge else f"user={user}\1auth=Bearer {token}\1\1")
    elif password:
        server.login(user, password)
    return None


def _transfer_message(server: smtplib.SMTP, sender: str, request: SendRequest) -> SendResult:
    code, reply = server.mail(sender)
    if code != 250:
        raise smtplib.SMTPResponseException(code, reply)
    replies = {recipient: server.rcpt(recipient) for recipient in request.recipients}
    refused = {
        recipient: recipient_reply for recipient, recipient_reply in replies.items() if recipient_reply[0] >= 400
    }
    problem = "; ".join(
        f"{recipient} was refused: {_format_reply(*recipient_reply)}" for recipient, recipient_reply in refused.items()
    )
    # Retry so that all recipients get one message. On the last attempt, send to those who were accepted.
    if any(code < 500 for code, _ in refused.values()) and (refused == replies or not request.is_last_attempt):
        return SendResult("temporary", problem)
    if refused == replies:
        return SendResult("refused", problem)
    request.before_sending()
    try:
        code, reply = server.data(request.content)
    except smtplib.SMTPDataError as error:
        code, reply = error.smtp_code, bytes(error.smtp_error)  # type: ignore[arg-type]
    except OSError as error:
        return SendResult("unconfirmed", f"the server received the message but never confirmed it ({error})")
    if code == 250:
        return SendResult("sent", problem)
    return SendResult("temporary" if code < 500 else "refused", _format_reply(code, reply))


def _format_reply(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
