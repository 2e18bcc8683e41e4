"""Builds, renders and writes each kind of report."""

from datetime import datetime

from scoring.delivery.outbox import enqueue_message
from scoring.errors import AlmonerError
from scoring.lists.lookup import get_current_scoring
from scoring.outreach.eligibility import materialize_eligibility
from scoring.reporting.outreach_documents import OutreachDocuments, render_outreach_documents
from scoring.reporting.pages import build_file_stem, write_page
from scoring.reporting.report_files import ReportFiles
from scoring.reporting.templates import render_template
from scoring.settings import Settings
from scoring.storage import Database, WorkspacePaths
lazy from scoring.outreach.campaigns import find_campaign
lazy from scoring.reporting.campaign import build_campaign_report, find_latest_campaign
lazy from scoring.reporting.data import build_data_report
lazy from scoring.reporting.models import build_models_report


def render_report(
    db: Database, paths: WorkspacePaths, settings: Settings, kind: str, list_name: str, campaign: str | None = None
) -> ReportFiles:
    today = datetime.now().astimezone().date()
    report: object
    campaign_name = None
    match kind:
        case "outreach":
            get_current_scoring(db, list_name)  # Raises if the scores are missing or stale.
            eligibility = materialize_eligibility(db, list_name, settings.outreach.cost_per_letter)
            documents = render_outreach_documents(db, paths, settings, eligibility)
            return write_outreach_documents(paths, settings, documents)
        case "data":
            report = build_data_report(db, settings, today)
        case "models":
            report = build_models_report(db, settings, today)
        case "campaign":
            campaign_name = find_campaign(db, campaign or find_latest_campaign(db, list_name)).campaign
            report = build_campaign_report(db, settings, today, campaign_name)
        case _:
            raise AlmonerError(f'There is no report "{kind}". The reports are outreach, data, models and campaign.')
    html = render_template(paths, f"{kind}.html.j2", report=report)
    return ReportFiles(write_page(paths, build_file_stem(kind, campaign_name, today), html))


def write_outreach_documents(paths: WorkspacePaths, settings: Settings, documents: OutreachDocuments) -> ReportFiles:
    """Write the page to reports/ and the email to outbox/."""
    page = write_page(paths, documents.stem, documents.page)
    return ReportFiles(page, enqueue_message(paths, settings.email, **vars(documents.mail)))
