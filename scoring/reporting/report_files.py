"""The paths of a rendered report, and its display in a notebook."""

from dataclasses import dataclass
from html import escape
from pathlib import Path


@dataclass(frozen=True)
class ReportFiles:
    page: Path
    email: Path | None = None

    def _repr_html_(self) -> str:
        # The iframe isolates the page's styles, and `srcdoc` embeds the page in the saved notebook.
        return (
            f'<iframe title="{escape(self.page.name)}" srcdoc="{escape(self.page.read_text(encoding="utf-8"))}" '
            'sandbox style="width: 100%; height: 720px; border: 0; background: white"></iframe>'
        )
