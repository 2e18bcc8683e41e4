"""The source of an import."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

lazy import pandas

from scoring.storage import compute_fingerprint
from scoring.storage.records import SourceRecord
lazy from scoring.storage.remote import redact_url

# An alias is evaluated on use, so the dataclass does not import pandas.
type Location = Path | str | pandas.DataFrame


@dataclass(frozen=True)
class DataSource:
    """A file, a DataFrame, or a SQLAlchemy URL with a table or a query."""

    location: Location
    sheet: str | None = None
    table: str | None = None
    query: str | None = None

    @property
    def label(self) -> str:
        """The name that is printed and stored. It omits a URL's credentials and options."""
        if isinstance(self.location, Path):
            return self.location.name or str(self.location)
        if isinstance(self.location, str):
            return redact_url(self.location)
        return "DataFrame"

    @cached_property
    def size(self) -> int | None:
        return self.location.stat().st_size if isinstance(self.location, Path) and self.location.is_file() else None

    @property
    def digest(self) -> str | None:
        """A file's SHA-256 digest, which identifies an imported file without parsing it. None for other sources."""
        return self.digest_future.result()

    @cached_property
    def digest_future(self) -> Future[str | None]:
        """The digest, computed on another thread from the first access so that the file can be read meanwhile."""
        executor = ThreadPoolExecutor(1)
        future = executor.submit(self._compute_digest)
        executor.shutdown(wait=False)
        return future

    def has_same_content(self, source: SourceRecord) -> bool:
        """Return True if `source` was imported from a file with the same bytes."""
        return source.bytes in (None, self.size) and self.digest == source.sha256

    def _compute_digest(self) -> str | None:
        if not (isinstance(self.location, Path) and self.location.is_file()):
            return None
        with self.location.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return compute_fingerprint(digest, self.sheet) if self.sheet else digest
