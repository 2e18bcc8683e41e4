"""A progress bar on standard error, drawn only on a terminal and only after the first update."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

lazy import rich.progress
lazy from rich import console, progress

from scoring.storage import Progress


@contextmanager
def show_progress() -> Iterator[Progress]:
    with ExitStack() as stack:

        @cache
        def get_progress_bar() -> rich.progress.Progress:
            columns = (
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TimeElapsedColumn(),
            )
            display = progress.Progress(
                *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            display.add_task("")
            return stack.enter_context(display)

        def update_progress(description: str, fraction: float | None) -> None:
            if not sys.stderr.isatty():
                return
            [task] = get_progress_bar().tasks
            task.total = None if fraction is None else 1  # update() cannot reset total to None.
            get_progress_bar().update(task.id, description=description, completed=fraction or 0)

        yield update_progress
