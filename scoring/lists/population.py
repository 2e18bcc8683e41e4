"""The stored description of the population's columns."""

import msgspec

from scoring.lists.column import Column
from scoring.storage.database import Database, compute_fingerprint


def load_population_columns(db: Database) -> list[Column]:
    return msgspec.convert(db.fetch_rows("from staged.population_columns order by position"), list[Column])


def store_population_columns(db: Database, columns: list[Column]) -> None:
    db.execute("delete from staged.population_columns")
    rows = [{"position": position, **msgspec.to_builtins(column)} for position, column in enumerate(columns)]
    db.insert_rows("staged.population_columns", rows)


def compute_population_key(db: Database) -> str:
    """Return a fingerprint that changes whenever the population's parsed rows do."""
    sources = db.fetch_rows(
        "select kind, sha256, readings_hash from raw.sources where is_current and list_name is null order by source_id"
    )
    return compute_fingerprint(sources)
