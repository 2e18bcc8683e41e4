"""Delivery of the outbox. Each message is sent at most once."""

import email
import time
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path

from scoring.delivery.outbox import MessageState, list_messages, move_message, set_address_headers
from scoring.delivery.transports import SendRequest, SendResult, send_by_sendmail, send_by_smtp
from scoring.errors import AlmonerError
from scoring.settings import EmailSettings
from scoring.storage import WorkspacePaths
from scoring.storage.locks import acquire_lock

MAX_ATTEMPTS = 3
# Older messages are held: they are out of date, and a backlog must not be sent when email is first configured.
MAX_AGE_DAYS = 7

_MESSAGE_STATE_BY_RESULT: dict[str, MessageState] = {
    "sent": "sent",
    "refused": "refused",
    "unconfirmed": "held",
    "temporary": "",
    "blocked": "",
}
_ADVICE_BY_MESSAGE_STATE = {
    "sent": "It was sent to the other recipients.",
    "refused": "It is in outbox/refused/.",
    "held": "It may have arrived, so it is in outbox/held/. If it did not, run `almoner send --held`.",
    "": "It waits in outbox/ for the next run, or for `almoner send`.",
}


@dataclass(frozen=True)
class Delivery:
    sent: list[Path]
    problems: list[str]
    held: list[Path]
    """Every message in outbox/held/, from this run or an earlier one."""


def send_outbox(paths: WorkspacePaths, settings: EmailSettings, *, with_held: bool = False) -> Delivery:
    if not (settings.is_set_up and settings.to):
        raise AlmonerError("To send mail, set `to` and either host or sendmail under [email] in almoner.toml.")
    sent, problems = [], []
    with acquire_lock(paths.outbox / ".lock", "sending the outbox"):
        for path in list_messages(paths, ""):
            if time.time() - path.stat().st_mtime > MAX_AGE_DAYS * 86_400:
                move_message(paths, path, "held")
        for path in [*(list_messages(paths, "held") if with_held else []), *list_messages(paths, "")]:
            path, result = _send_with_retries(paths, settings, path)
            if result.state == "sent":
                sent.append(path)
            if result.problem:
                problems.append(
                    f"{path.name}: {result.problem}. {_ADVICE_BY_MESSAGE_STATE[_MESSAGE_STATE_BY_RESULT[result.state]]}"
                )
            if result.state in ("temporary", "blocked"):
                break  # The remaining messages would fail in the same way.
        return Delivery(sent, problems, list_messages(paths, "held"))


def _send_with_retries(paths: WorkspacePaths, settings: EmailSettings, path: Path) -> tuple[Path, SendResult]:
    message = email.message_from_bytes(path.read_bytes(), EmailMessage, policy=SMTP)
    recipients = set_address_headers(message, path.name, settings)
    transport = send_by_sendmail if settings.sendmail else send_by_smtp

    def hold_message() -> None:
        """Move the message to held/, so that it is not sent twice if this process dies while sending."""
        nonlocal path
        path = move_message(paths, path, "held")

    for attempt in range(1, MAX_ATTEMPTS + 1):
        result = transport(
            settings, paths.root, SendRequest(bytes(message), recipients, attempt == MAX_ATTEMPTS, hold_message)
        )
        path = move_message(paths, path, _MESSAGE_STATE_BY_RESULT[result.state])
        if result.state != "temporary" or attempt == MAX_ATTEMPTS:
            break
        time.sleep(settings.retry_seconds * attempt)
    return path, result
