"""The workspace's files, and the gateway through which all SQL reaches DuckDB."""

from scoring.storage.database import Database, Row, compute_fingerprint
from scoring.storage.paths import WorkspacePaths
from scoring.storage.run import Progress, Run
from scoring.storage.statements import (
    Relation,
    Sql,
    Statement,
    join_sql,
    load_query,
    quote_identifier,
    quote_literal,
    render_sql,
)

__all__ = [
    "Database",
    "Progress",
    "Relation",
    "Row",
    "Run",
    "Sql",
    "Statement",
    "WorkspacePaths",
    "compute_fingerprint",
    "join_sql",
    "load_query",
    "quote_identifier",
    "quote_literal",
    "render_sql",
]
