"""The stored header mapping of an import."""

from msgspec import Struct

from scoring.storage.database import Database


class MappedColumn(Struct, frozen=True):
    """A row of staged.columns: one header, and the column that it is mapped to. `Column` documents the fields."""

    header: str
    column_name: str
    role: str
    kind: str
    fills: str | None


def load_mapped_columns(db: Database, source_id: int) -> list[MappedColumn]:
    return db.fetch_records(MappedColumn, "from staged.columns where source_id = $id order by position", id=source_id)
