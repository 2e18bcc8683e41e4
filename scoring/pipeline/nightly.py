"""The nightly run: its steps in order, and the handling of a failure."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from scoring.compact_repr import add_compact_repr
from scoring.errors import AlmonerError
from scoring.giving.gift_import import GiftSummary, import_gifts
from scoring.identity.households import materialize_household_keys
from scoring.identity.suppressions import import_configured_suppressions
from scoring.lists.import_summary import ImportSummary
from scoring.monitoring.nightly_results import record_night
from scoring.outreach.eligibility import materialize_eligibility
from scoring.pipeline import staleness
from scoring.pipeline.list_import import import_list
from scoring.pipeline.reparse import reparse_stale_sources
from scoring.pipeline.retention import delete_expired_files, delete_expired_history
from scoring.pipeline.scoring import run_scoring
from scoring.pipeline.session import open_write_session
from scoring.pipeline.source_resolution import resolve_gift_source, resolve_list_source
from scoring.pipeline.truncation import check_configured_files
from scoring.reporting.outreach_documents import OutreachDocuments, render_failure_notice, render_outreach_documents
from scoring.settings import Settings, load_settings
from scoring.storage import Progress, Run, WorkspacePaths
from scoring.storage.locks import BusyError
from scoring.training.score_summary import ScoreSummary
lazy from scoring.delivery.outbox import enqueue_message
lazy from scoring.delivery.sender import Delivery, send_outbox
lazy from scoring.pipeline.redaction import redact_error
lazy from scoring.pipeline.reports import write_outreach_documents
lazy from scoring.readers.data_source import DataSource
lazy from scoring.reporting.report_files import ReportFiles


@add_compact_repr
@dataclass(frozen=True)
class NightlyListResult:
    imported: ImportSummary | None
    """None if the list has no `source` setting, and was scored without an import."""
    scored: ScoreSummary
    letters: int
    dispatch: OutreachDocuments


@add_compact_repr
@dataclass(frozen=True)
class NightlyResult:
    lists: list[NightlyListResult]
    files: list[ReportFiles]
    """Empty after a dry run."""
    delivery: Delivery | None
    """None if nothing was to be sent. A delivery failure is reported here, not raised: the run is committed."""
    gifts: list[GiftSummary]
    notes: list[str] = field(default_factory=list)
    """Warnings about the unread parts of the configured suppression files."""


def run_nightly(paths: WorkspacePaths, progress: Progress, *, dry_run: bool, accept: bool) -> NightlyResult:
    """Run the pipeline in one transaction, then write and send the reports. On failure, send a notice and raise."""
    settings = load_settings(paths.settings)
    try:
        with open_write_session(paths, "nightly", progress, dry_run=dry_run) as run:
            gift_sources = {
                name: resolve_gift_source(run, name)
                for name, list_settings in settings.lists.items()
                if list_settings.gifts
            }
            lists, gifts = run_nightly_pipeline(run, _resolve_list_sources(run), gift_sources, accept=accept)
        if dry_run:
            return NightlyResult(lists, [], None, gifts, run.notes)
        files = [write_outreach_documents(paths, settings, list_result.dispatch) for list_result in lists]
    except Exception as error:
        if not dry_run and not isinstance(error, BusyError):
            _report_failure(paths, progress, settings, redact_error(error))
        raise
    current_stems = {list_result.dispatch.mail.stem for list_result in lists}
    delete_expired_files(paths, run.today, settings.retention.report_days, current_stems)
    return NightlyResult(lists, files, _send_if_configured(paths, progress, settings), gifts, run.notes)


def _report_failure(paths: WorkspacePaths, progress: Progress, settings: Settings, cause: str) -> None:
    """Record the failed run and send a notice. Errors are ignored, because the failure's cause can prevent both."""
    with suppress(AlmonerError, OSError), open_write_session(paths, "nightly", progress, error=cause):
        pass
    with suppress(AlmonerError, OSError):
        notice = render_failure_notice(paths, datetime.now().astimezone().date(), cause)
        enqueue_message(paths, settings.email, **vars(notice))
        _send_if_configured(paths, progress, settings)


def _send_if_configured(paths: WorkspacePaths, progress: Progress, settings: Settings) -> Delivery | None:
    if not settings.email.is_set_up:
        return None
    progress("Sending", None)
    return send_outbox(paths, settings.email, with_held=False)


def _resolve_list_sources(run: Run) -> dict[str, DataSource | None]:
    """Return the source of each configured list, and None for each list that was only imported manually."""
    list_sources: dict[str, DataSource | None] = dict.fromkeys(
        run.db.fetch_column("select list_name from clean.imports where kind = 'list' order by list_name")
    )
    for name, settings in run.settings.lists.items():
        if settings.source:
            list_sources[name] = resolve_list_source(run, name, None, None, None, None)
    if not list_sources:
        raise AlmonerError('There is no list. Under [lists.main] in almoner.toml, set source = "YOUR_EXPORT.csv".')
    return list_sources


def run_nightly_pipeline(
    run: Run, list_sources: Mapping[str, DataSource | None], gift_sources: Mapping[str, DataSource], *, accept: bool
) -> tuple[list[NightlyListResult], list[GiftSummary]]:
    """Import, score and report each list. All imports come first, because opt-outs apply across lists."""
    reparse_stale_sources(run)
    imported = {
        name: _run_list_import(run, name, source, accept=accept) for name, source in list_sources.items() if source
    }
    gifts = [_run_gift_import(run, name, source) for name, source in gift_sources.items()]
    with run.record_step("suppressions"):
        import_configured_suppressions(run)
        if not accept:
            check_configured_files(run, staleness.ACCEPT_HINT)
        materialize_household_keys(run.db)
    list_results = []
    for name in list_sources:
        with run.record_step(f"score {name}") as counts:
            scored = run_scoring(run, name)
            counts["scored"] = scored.scored
        with run.record_step(f"draft {name}") as counts:
            eligibility = materialize_eligibility(run.db, name)
            record_night(run, eligibility)
            counts["letters"] = eligibility.summary.letters
        with run.record_step(f"report {name}"):
            documents = render_outreach_documents(run.db, run.paths, run.settings, eligibility)
        list_results.append(NightlyListResult(imported.get(name), scored, eligibility.summary.letters, documents))
    with run.record_step("retention"):
        delete_expired_history(run)
    return list_results, gifts


def _run_gift_import(run: Run, name: str, source: DataSource) -> GiftSummary:
    with run.record_step(f"gifts {name}") as counts:
        summary = import_gifts(run, source, name)
        counts["added"] = 0 if summary.is_unchanged else summary.gifts_added
    return summary


def _run_list_import(run: Run, name: str, source: DataSource, *, accept: bool) -> ImportSummary:
    with run.record_step(f"import {name}") as counts:
        if isinstance(source.location, Path) and not accept:
            staleness.check_file_age(source.location, run.settings.nightly)
        imported = import_list(run, source, name, accept=accept, accept_hint=staleness.ACCEPT_HINT)
        counts |= {"loaded": imported.rows_loaded, "rejected": imported.rows_rejected}
    return imported
