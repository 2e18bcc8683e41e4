"""Installing the views and macros of sql/ in dependency order."""

import re
from functools import cache
from importlib.resources import files
from itertools import takewhile
lazy from graphlib import TopologicalSorter

from scoring.errors import AlmonerError
from scoring.release import VERSION
from scoring.storage.data_files import hash_data_files
from scoring.storage.database import Database, compute_fingerprint
from scoring.storage.html_entities import ENTITY_TABLE_MACRO, build_entity_table_macro
from scoring.storage.statements import Relation, Sql


@cache
def load_bundled_sql() -> dict[str, str]:
    """Return the text of each sql/SCHEMA/NAME.sql, and of the generated HTML entity macro, by SCHEMA.NAME."""
    return {ENTITY_TABLE_MACRO: build_entity_table_macro()} | {
        f"{schema.name}.{file.name.removesuffix('.sql')}": file.read_text(encoding="utf-8")
        for schema in files("scoring.sql").iterdir()
        if schema.is_dir() and schema.name != "queries"
        for file in schema.iterdir()
        if file.name.endswith(".sql")
    }


def has_current_views(db: Database) -> bool:
    return bool(db.fetch_value("select fingerprint from meta.installed_views") == compute_bundled_fingerprint())


def sort_by_dependency(texts: dict[str, str]) -> list[str]:
    """Return the names in `texts`, each after the names that its SQL reads."""
    return list(TopologicalSorter({name: _find_dependencies(name, texts) for name in texts}).static_order())


def install_definition(db: Database, name: str, text: str) -> None:
    """Create a macro, or a view of a select, with the text's header as its comment."""
    macro = re.match(r"(?:--.*\n)*create or replace macro [^(]*\((?s:.*?)\)\s+as\s+(table\b)?", text)
    db.execute(text if macro else t"create or replace view {Relation(name)} as\n{Sql(text)}")
    kind = "view" if not macro else "macro table" if macro[1] else "macro"
    db.execute(t"comment on {Sql(kind)} {Sql(name)} is {extract_header_comment(text)}")


def decode_sql(content: bytes) -> str:
    """Decode a user's SQL file as UTF-8, or as UTF-16, which SQL Server's editor and PowerShell write."""
    try:
        return content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise AlmonerError("The SQL is not UTF-8 text. Save it as UTF-8.") from error


def extract_header_comment(text: str) -> str:
    header = takewhile(lambda line: line.startswith("--"), text.lstrip().splitlines())
    return " ".join(line.removeprefix("--").strip() for line in header)


def comment_raw_tables(db: Database) -> None:
    """Add a comment to each raw table that has none. Migrations comment on the tables that they create."""
    comment = "The unparsed cells of one import in raw.sources. Grain: one row per line loaded."
    for name in db.fetch_column("select table_name from duckdb_tables() where schema_name = 'raw' and comment is null"):
        db.execute(t"comment on table raw.{name:identifier} is {comment}")


def _find_dependencies(name: str, texts: dict[str, str]) -> set[str]:
    """Return the names in `texts` that the SQL of `name` refers to.

    String literals count only in bundled SQL, where one can name a relation. In generated SQL they are users' text.
    """
    code = re.sub(r"--.*" if name in load_bundled_sql() else r"--.*|'[^']*'|\"[^\"]*\"", "", texts[name])
    return set(re.findall(r"\b\w+\.\w+", code)) & texts.keys() - {name}


@cache
def compute_bundled_fingerprint() -> str:
    return compute_fingerprint(VERSION, load_bundled_sql(), hash_data_files())
