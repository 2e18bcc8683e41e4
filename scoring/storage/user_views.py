"""Installing the user's own views. They exist only in the published copy, so none can affect the warehouse."""

import logging
from pathlib import Path

import duckdb

from scoring.errors import AlmonerError
from scoring.storage.database import Database, attach_statement_to_errors
from scoring.storage.paths import WorkspacePaths
from scoring.storage.statements import Sql
from scoring.storage.views import decode_sql, extract_header_comment

SCHEMA = Sql("views")
MAX_FILE_BYTES = 1_000_000


def install_user_views(paths: WorkspacePaths, copy_path: Path, run_id: int) -> None:
    """Create the views in `copy_path`. An invalid one is skipped, with a warning in the log and in meta.runs."""
    files = sorted(file for file in paths.views.glob("*.[sS][qQ][lL]") if not file.name.startswith("."))
    if not files:
        return
    with Database(copy_path) as db:
        db.execute("set enable_external_access = false")
        db.execute(t"create schema if not exists {SCHEMA}")
        warnings = [
            _replace_unprintable(f"views/{file.name} was left out: {message}")
            for file, message in _create_views(db, files).items()
        ]
        if warnings:
            _record_warnings(db, run_id, warnings)
        db.execute("checkpoint")
    if warnings:
        with Database(paths.warehouse) as db:
            _record_warnings(db, run_id, warnings)
    for warning in warnings:
        logging.getLogger("almoner").warning(warning)


def _create_views(db: Database, files: list[Path]) -> dict[Path, str]:
    """Return the error of each file that fails. Failures are retried while any succeeds, as one may read another."""
    while True:
        errors = {}
        for file in files:
            try:
                _create_view(db, file)
            except AlmonerError as error:
                errors[file] = " ".join(str(error).partition("\n\nLINE")[0].split())
        if len(errors) in (0, len(files)):
            return errors
        files = list(errors)


def _create_view(db: Database, file: Path) -> None:
    """Create the view of `file`. DuckDB checks its names and types, and reads no rows."""
    text = _read_view_file(file)
    with attach_statement_to_errors(text):
        statements = duckdb.extract_statements(text)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise AlmonerError("It must hold one select and nothing else. A pivot must list its values, with `in`.")
    name = t"{SCHEMA}.{file.stem:identifier}"
    db.execute(t"create view {name} as\n{Sql(statements[0].query)}")
    if header := extract_header_comment(text):
        db.execute(t"comment on view {name} is {header}")


def _read_view_file(file: Path) -> str:
    try:
        if not file.stem.isprintable():
            raise AlmonerError("Its name cannot be a view's. Rename it.")
        if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
            raise AlmonerError(f"It must be a file of at most {MAX_FILE_BYTES:,} bytes.")
        return decode_sql(file.read_bytes())
    except OSError as error:
        raise AlmonerError(f"{error.strerror}.") from error


def _replace_unprintable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def _record_warnings(db: Database, run_id: int, warnings: list[str]) -> None:
    db.execute("update meta.runs set warnings = $warnings where run_id = $run_id", warnings=warnings, run_id=run_id)
