"""Writes rendered reports into the workspace."""

from datetime import date
from pathlib import Path
from urllib.parse import quote

from scoring.reporting.template_cache import save_template_cache
from scoring.storage import WorkspacePaths
from scoring.storage.paths import write_private_file


def build_file_stem(kind: str, name: str | None, day: date) -> str:
    """Return KIND-NAME-DATE. `name` is user input and can contain a slash, so it is percent-encoded."""
    return "-".join(filter(None, [kind, quote(name or "", safe=" "), day.isoformat()]))


def write_page(paths: WorkspacePaths, stem: str, page: str) -> Path:
    save_template_cache(paths)
    return write_private_file(paths.reports / f"{stem}.html", page.encode())
