"""The outbox: one .eml file per message. Its directory is its state, so a rename changes the state atomically.

outbox/ itself holds the waiting messages. held/ holds those that need a manual decision.
"""

from collections.abc import Mapping
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from pathlib import Path
from typing import Literal

from scoring.settings import EmailSettings
from scoring.storage import WorkspacePaths
from scoring.storage.paths import PRIVATE_DIRECTORY_MODE, write_private_file

MessageState = Literal["", "sent", "held", "refused"]


def enqueue_message(
    paths: WorkspacePaths,
    settings: EmailSettings,
    stem: str,
    subject: str,
    text: str,
    html: str | None,
    attachments: Mapping[str, str],
) -> Path:
    """Write the message to the outbox, unless it was already sent, held or refused. Return its path."""
    file_name = f"{stem}.eml"
    for processed_path in (path for path in paths.outbox.glob("*/*.eml") if path.name == file_name):
        return processed_path
    message = EmailMessage(policy=SMTP)
    message["Subject"] = subject
    set_address_headers(message, file_name, settings)
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=parseaddr(settings.sender)[1].rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    if html is not None:
        message.add_alternative(html, subtype="html", cte="quoted-printable")
    for attachment_name, content in attachments.items():
        message.add_attachment(
            content, subtype=attachment_name.rpartition(".")[2], filename=attachment_name, cte="quoted-printable"
        )
    return write_private_file(paths.outbox / file_name, bytes(message))


def set_address_headers(message: EmailMessage, file_name: str, settings: EmailSettings) -> list[str]:
    """Set From and To from the current `settings`, and return the recipients. `file_name` identifies failure alerts."""
    recipients = (settings.alerts if file_name.startswith("failure-") else None) or settings.to
    del message["From"], message["To"]
    message["From"] = settings.sender
    message["To"] = ", ".join(recipients) or "undisclosed-recipients:;"
    return [address.addr_spec for address in message["To"].addresses]


def list_messages(paths: WorkspacePaths, state: MessageState) -> list[Path]:
    return sorted((paths.outbox / state).glob("*.eml"), key=lambda path: path.stat().st_mtime)


def move_message(paths: WorkspacePaths, message_path: Path, state: MessageState) -> Path:
    (paths.outbox / state).mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    return message_path.replace(paths.outbox / state / message_path.name)
