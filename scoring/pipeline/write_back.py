"""Writes a list's scores to a file or a database table, for the CRM."""

from contextlib import ExitStack
from pathlib import Path
from string.templatelib import Template

lazy from duckdb import DuckDBPyRelation

from scoring.errors import prefix_errors
from scoring.lists.lookup import get_current_scoring
from scoring.pipeline.session import open_read_session, open_write_session
from scoring.pipeline.source_resolution import is_url
from scoring.settings import load_settings
from scoring.storage import Progress, Sql, WorkspacePaths, load_query
from scoring.storage.paths import expand_user_path
lazy from scoring.delivery.files import write_file
lazy from scoring.delivery.tables import write_table
lazy from scoring.identity.suppressions import import_configured_suppressions
lazy from scoring.pipeline.reasons import load_explainable_models
lazy from scoring.reporting.top_reasons import stream_top_reasons
lazy from scoring.storage.remote import redact_url

_RANK_ORDER = Sql("order by priority desc nulls last, donor_id")


def write_back_scores(
    paths: WorkspacePaths, progress: Progress, target: str | Path, list_name: str, table: str, *, with_reasons: bool
) -> str:
    """Write the scores in rank order to `target`, a path or database URL. Return a description of the destination."""
    settings = load_settings(paths.settings)
    if settings.suppressions.files:  # A CRM may mail every donor with is_recommended.
        with open_write_session(paths, "write-back", progress) as run:
            import_configured_suppressions(run)
    with open_read_session(paths, progress) as db, ExitStack() as stack:
        get_current_scoring(db, list_name)
        progress("Writing the scores", None)
        scores_query = load_query("outreach/scores_for_crm")
        if with_reasons:
            models, currency = [*load_explainable_models(db, list_name).values()], settings.outreach.currency
            batches = stack.enter_context(
                stream_top_reasons(db, models, currency, list_name, scores_query, _RANK_ORDER)
            )
            # A connection streams one result at a time, so a second connection reads the batches.
            output_db = stack.enter_context(open_read_session(paths, progress))
            rows = stack.enter_context(output_db.register_table("scores_with_reasons", batches))
            query = t"select columns(lambda name: not regexp_matches(name, '^(column|contribution)_')) from {rows}"
            scores = stack.enter_context(output_db.open_relation(_add_rank(query)))
        else:
            query = t"{scores_query} {_RANK_ORDER}"
            scores = stack.enter_context(db.open_relation(_add_rank(query), list_name=list_name))
        return _write_scores(scores, target, table, list_name)


def _add_rank(sorted_query: Template) -> Template:
    """Number the rows as they stream. A window with its own `order by` would hold them all in memory."""
    rank = t"if(priority is null, null, row_number() over ())"
    return t"select * exclude (priority) replace ({rank} as rank) from ({sorted_query})"


def _write_scores(scores: DuckDBPyRelation, target: str | Path, table: str, list_name: str) -> str:
    if not is_url(target):
        write_file(scores, expand_user_path(target))
        return str(target)
    redacted_url = redact_url(str(target))
    with prefix_errors(redacted_url, "Nothing was written."):
        write_table(scores, str(target), table, list_name)
    return f"{table} at {redacted_url}"
