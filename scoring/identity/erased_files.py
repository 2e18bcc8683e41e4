"""Deleting the reports and email that name an erased person, or that can hold any donor's data."""

import email
import email.policy
import html
import re
from collections.abc import Iterable
from pathlib import Path

from scoring.storage import Run, WorkspacePaths, compute_fingerprint


def delete_files_mentioning(paths: WorkspacePaths, identifiers: Iterable[str]) -> list[Path]:
    """Delete the outreach reports and email that show any of `identifiers`, which are names and donor ids.

    Other reports name no one. An email is deleted with its report, because only the report shows ids.
    """
    pattern = re.compile(rf"(?:^|>|· |  )\s*(?:{'|'.join(map(re.escape, identifiers))})\s*(?:$|<|,)", re.MULTILINE)
    candidates = [*paths.reports.glob("outreach-*"), *paths.outbox.rglob("*.eml")]
    # A report of release 0.2.0 shows a name's entities undecoded, so its source has them escaped twice.
    texts = ((path, html.unescape(_read_text(path))) for path in candidates)
    stems = tuple(path.stem for path, text in texts if pattern.search(text) or pattern.search(html.unescape(text)))
    return _delete_files(path for path in candidates if path.stem.startswith(stems))


def delete_unredacted_notices(run: Run) -> list[Path]:
    """Delete each failure notice whose cause is not in meta.runs, where every error is redacted.

    Notices from release 0.2.0 can quote part of a row, too little of it to search for a person by name. A notice's
    file name ends with the fingerprint of its cause.
    """
    errors = run.db.fetch_column("select distinct error from meta.runs where error is not null")
    suffixes = tuple(compute_fingerprint(error)[:8] for error in errors)
    return _delete_files(path for path in run.paths.outbox.rglob("failure-*.eml") if not path.stem.endswith(suffixes))


def _delete_files(paths: Iterable[Path]) -> list[Path]:
    sorted_paths = sorted(paths)
    for path in sorted_paths:
        path.unlink()
    return sorted_paths


def _read_text(path: Path) -> str:
    """Return the text of a report, or the decoded text parts of an email."""
    if path.suffix != ".eml":
        return path.read_text(encoding="utf-8", errors="replace")
    message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    return "\n".join(part.get_content() for part in message.walk() if part.get_content_maintype() == "text")
