"""Migrating a warehouse's tables to this release's schema, with Alembic."""

from importlib.resources import as_file, files
from pathlib import Path

import sqlalchemy
from alembic import command
from alembic.config import Config
from alembic.ddl.impl import DefaultImpl

from scoring.storage.database import CONFIG


class DuckDBImpl(DefaultImpl):
    """Defining this subclass registers the DuckDB dialect with Alembic."""

    __dialect__ = "duckdb"
    transactional_ddl = True


def migrate_warehouse(warehouse: Path, revision: str = "head") -> None:
    """Apply the missing revisions in one transaction."""
    engine = sqlalchemy.create_engine(
        sqlalchemy.URL.create("duckdb", database=str(warehouse)),
        connect_args={"config": dict(CONFIG)},
        poolclass=sqlalchemy.NullPool,
    )
    with as_file(files("scoring.migrations")) as scripts, engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(scripts).replace("%", "%%"))
        command.upgrade(config, revision)
