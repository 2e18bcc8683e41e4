"""Parsing imported text again after a change of settings, population, release or date."""

from scoring.errors import prefix_errors
from scoring.lists.population_import import reparse_population
from scoring.pipeline.list_import import reparse_list
from scoring.storage import Run
from scoring.storage.records import SourceRecord


def reparse_stale_sources(run: Run, list_name: str | None = None) -> None:
    """Reparse the population, and the list `list_name` if it is not None, where their parse keys have changed."""
    reparse_population(run)
    if list_name is None:
        return
    for source in run.db.fetch_records(SourceRecord, t"from raw.sources where is_current and list_name = {list_name}"):
        with prefix_errors(source.source, "Nothing was changed."):
            reparse_list(run, source.source_id, list_name)
