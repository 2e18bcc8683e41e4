"""The rows of a list that changed in this run, so that later steps can process only those rows."""

from dataclasses import dataclass

from scoring.storage.records import SourceRecord
from scoring.storage.statements import Relation


@dataclass(frozen=True)
class ListChanges:
    previous_source: SourceRecord
    """The list's row of raw.sources before the change."""

    @property
    def lines(self) -> Relation:
        """The temporary table of each `line` that was inserted or whose parsed values changed."""
        return Relation(f"changed_lines_{self.previous_source.source_id}")

    @property
    def previous_rows(self) -> Relation:
        """The temporary table of the `donor_id` and `building` of each deleted or changed row, before the change."""
        return Relation(f"previous_rows_{self.previous_source.source_id}")
