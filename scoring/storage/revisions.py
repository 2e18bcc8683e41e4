"""Comparing a warehouse's revision with this release's, without the cost of importing Alembic."""

from importlib.resources import files

from duckdb import CatalogException

from scoring.errors import AlmonerError
from scoring.release import VERSION
from scoring.storage.database import Database, StatementError


def list_revisions() -> list[str]:
    """Return the revision ids in the order they apply. Each is the prefix of its script's file name."""
    scripts = files("scoring.migrations").joinpath("versions").iterdir()
    return sorted(script.name.partition("_")[0] for script in scripts if script.name.endswith(".py"))


def needs_migration(db: Database) -> bool:
    """Return True if the warehouse is behind this release. Raise AlmonerError if it is ahead."""
    try:  # Querying duckdb_tables() first would load the whole catalog.
        revision, known_revisions = db.fetch_value("select version_num from alembic_version"), list_revisions()
    except StatementError as error:
        if isinstance(error.__cause__, CatalogException):
            return True
        raise
    if revision not in known_revisions:
        raise AlmonerError(
            f"This workspace was written by a newer Almoner (format {revision}); this is {VERSION}, which "
            f"reads up to format {known_revisions[-1]}. Upgrade Almoner. Nothing was changed."
        )
    return bool(revision != known_revisions[-1])
