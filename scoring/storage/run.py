"""The context that every step of a command receives: the open warehouse, the settings and the run's state."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from time import perf_counter

from scoring.settings import Settings
from scoring.storage.changes import ListChanges
from scoring.storage.database import Database
from scoring.storage.paths import WorkspacePaths

Progress = Callable[[str, float | None], None]
"""Called with the current activity and the fraction completed, or None if that is unknown."""


def ignore_progress(_activity: str, _fraction: float | None) -> None:
    """The default Progress callback, which does nothing."""


@dataclass(frozen=True)
class Run:
    run_id: int
    db: Database
    paths: WorkspacePaths
    settings: Settings
    today: date
    progress: Progress
    steps: list[dict[str, object]] = field(default_factory=list)
    changes: dict[str, ListChanges] = field(default_factory=dict)
    """The changes of each list that this run updated incrementally, by list name."""
    notes: list[str] = field(default_factory=list)
    """Messages for the user that no summary has taken yet, such as the names of sheets that were not read."""

    def pop_notes(self) -> list[str]:
        """Return the notes, and remove them from the run."""
        notes = self.notes.copy()
        self.notes.clear()
        return notes

    @contextmanager
    def record_step(self, name: str) -> Iterator[dict[str, int]]:
        """Add the block's duration to `steps` under `name`, with any counts that the block puts in the yielded dict."""
        start_time, counts = perf_counter(), dict[str, int]()
        yield counts
        self.steps.append({"step": name, "seconds": round(perf_counter() - start_time, 3), **counts})
