"""Resolving a command's arguments and the settings to the DataSource and suppression reason of an import."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

lazy import pandas

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.settings import expand_variables
from scoring.storage import Run
from scoring.storage.paths import expand_user_path
lazy from scoring.readers.data_source import DataSource

type SourceArgument = str | os.PathLike[str] | pandas.DataFrame

SUPPRESSION_REASONS = {"opted-out": "opted_out", "deceased": "deceased", "do-not-profile": "not_profiled"}


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"[\w+]+://", source) is not None


def resolve_list_source(
    run: Run, list_name: str, source: SourceArgument | None, sheet: str | None, table: str | None, query: str | None
) -> DataSource:
    settings = run.settings.get_list_settings(list_name)
    if source is None:
        if settings.source is None:
            raise AlmonerError(f"Name a file to import, or set source under [lists.{list_name}] in almoner.toml.")
        source = _resolve_setting(run, settings.source)
        if table is None and query is None:
            table, query = settings.table, settings.query
    return create_data_source(source, sheet or settings.sheet, table, query)


def resolve_gift_source(
    run: Run,
    list_name: str,
    source: SourceArgument | None = None,
    sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
) -> DataSource:
    if source is None:
        setting = run.settings.get_list_settings(list_name).gifts
        if setting is None:
            raise AlmonerError(f"Name a file to import, or set gifts under [lists.{list_name}] in almoner.toml.")
        source = _resolve_setting(run, setting)
    return create_data_source(source, sheet, table, query)


def _resolve_setting(run: Run, setting: str) -> str | Path:
    """Return the URL or path that `setting` names. A relative path starts at the workspace directory."""
    source = expand_variables(setting)
    return source if is_url(source) else run.paths.root / source


def resolve_census_sources(
    sources: Sequence[SourceArgument],
    holdout: SourceArgument | None,
    sheet: str | None,
    table: str | None,
    query: str | None,
) -> tuple[list[DataSource], DataSource | None]:
    """Return the training sources and the holdout source, if any."""
    if not sources:
        raise AlmonerError("Name at least one census file.")
    training_sources = [create_data_source(source, sheet, table, query) for source in sources]
    return training_sources, None if holdout is None else create_data_source(holdout, sheet, table, query)


def create_data_source(source: SourceArgument, sheet: str | None, table: str | None, query: str | None) -> DataSource:
    if is_url(source):
        return DataSource(str(source), table=table, query=query)
    if table or query:
        raise AlmonerError("--table and --query go with a database URL, such as sqlite:///crm.db.")
    return DataSource(expand_user_path(source) if isinstance(source, str | os.PathLike) else source, sheet=sheet)


def parse_suppression_reason(reason: str) -> str:
    if reason not in SUPPRESSION_REASONS:
        raise AlmonerError(f'"{reason}" is not a reason to suppress. They are {format_list(SUPPRESSION_REASONS)}.')
    return SUPPRESSION_REASONS[reason]
