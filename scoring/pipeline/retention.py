"""Deleting the history, reports and email that are older than the [retention] settings allow."""

import re
from datetime import date, timedelta

from scoring.storage import Run, WorkspacePaths, load_query


def delete_expired_history(run: Run) -> None:
    cutoff_date = run.today - timedelta(run.settings.retention.history_days)
    run.db.execute_script(load_query("pipeline/delete_expired_history"), cutoff_date=cutoff_date)


def delete_expired_files(paths: WorkspacePaths, today: date, retention_days: int, current_stems: set[str]) -> None:
    """Delete the reports and email whose file names have a date more than `retention_days` before `today`.

    Files with `current_stems` remain, because an email's file is the only record that its result was sent.
    """
    cutoff_date = (today - timedelta(retention_days)).isoformat()
    for path in [*paths.reports.glob("*.html"), *paths.outbox.rglob("*.eml")]:
        date_match = re.fullmatch(
            r"(?:outreach|data|models|campaign|failure).*-(\d{4}-\d\d-\d\d)(?:-\w{8})?", path.stem
        )
        if date_match and date_match[1] < cutoff_date and path.stem not in current_stems:
            path.unlink()
