"""Stopping a nightly run whose export file is stale. Its content is checked in input_checks."""

from datetime import UTC, datetime
from pathlib import Path

from scoring.errors import AlmonerError
from scoring.settings import NightlySettings

ACCEPT_HINT = "run `almoner nightly --accept` once"


def check_file_age(path: Path, settings: NightlySettings) -> None:
    """Raise AlmonerError if `path` was last modified at least `settings.stale_after_days` days ago."""
    if not path.is_file() or not settings.stale_after_days:
        return
    age_days = (datetime.now(UTC).timestamp() - path.stat().st_mtime) / 86_400
    if age_days >= settings.stale_after_days:
        raise AlmonerError(
            f"{path.name} was last written {age_days:.1f} days ago, so the export may have stopped. "
            f"If that is right, {ACCEPT_HINT}. "
            "For a file that seldom changes, raise stale_after_days under [nightly]."
        )
