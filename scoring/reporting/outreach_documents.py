"""Renders the outreach page, its email and the failure notice, without writing them."""

from dataclasses import dataclass, field
from datetime import date

import css_inline

from scoring.outreach.eligibility import Eligibility
from scoring.reporting import outreach
from scoring.reporting.pages import build_file_stem
from scoring.reporting.templates import render_template
from scoring.settings import Settings
from scoring.storage import Database, WorkspacePaths, compute_fingerprint, load_query
from scoring.storage.query_output import format_csv
from scoring.targets import get_rankings

MAX_EMAIL_DONORS = 10


@dataclass(frozen=True)
class EmailContent:
    stem: str
    """The file name without its suffix. Equal results have equal stems, so each result is sent once."""
    subject: str
    text: str
    html: str | None = None
    attachments: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class OutreachDocuments:
    stem: str
    page: str
    mail: EmailContent


def render_outreach_documents(
    db: Database, paths: WorkspacePaths, settings: Settings, eligibility: Eligibility
) -> OutreachDocuments:
    list_name = eligibility.list_name
    report = outreach.build_outreach_report(db, eligibility, settings.outreach)
    stem = build_file_stem("outreach", list_name, report.scored_on)
    ranking = get_rankings()[report.target.basis]
    prefix = ranking.override_prefix
    page = render_template(paths, f"{prefix}outreach.html.j2", "outreach/report.html.j2", report=report)
    attachments = {f"{stem}.html": page} if "report" in settings.email.attach else {}
    if "list" in settings.email.attach:
        query = load_query("reporting/draft_list")
        with db.open_relation(query, eligibility=eligibility.donors, list_name=list_name) as donors:
            attachments[f"{stem}.csv"] = format_csv(donors)
    context = {
        "report": report,
        "donors": [donor for section in (report.net, report.letters) if section for donor in section.donors][
            :MAX_EMAIL_DONORS
        ],
        "report_file": f"{stem}.html",
        "is_attached": "report" in settings.email.attach,
    }
    # The stem has the date of the first night with this result, so that later nights do not send it again.
    dated_stem = build_file_stem("outreach", list_name, report.night.get("run_date", report.scored_on))
    mail = EmailContent(
        stem=f"{dated_stem}-{compute_fingerprint(report.result_key, report.night.get('night_id'))[:8]}",
        subject=_collapse_whitespace(
            render_template(paths, f"email/{prefix}subject.txt.j2", "email/outreach_subject.txt.j2", **context)
        ),
        text=render_template(paths, f"email/{prefix}body.txt.j2", "email/outreach.txt.j2", **context),
        # Many email clients ignore style sheets.
        html=css_inline.inline(
            render_template(paths, f"email/{prefix}body.html.j2", "email/outreach.html.j2", **context)
        ),
        attachments=attachments,
    )
    return OutreachDocuments(stem, page, mail)


def render_failure_notice(paths: WorkspacePaths, day: date, cause: str) -> EmailContent:
    """Render the email for a failed nightly run. Its stem is unique per day and cause."""
    return EmailContent(
        stem=f"{build_file_stem('failure', None, day)}-{compute_fingerprint(cause)[:8]}",
        subject=_collapse_whitespace(render_template(paths, "email/failure_subject.txt.j2", day=day)),
        text=render_template(paths, "email/failure.txt.j2", cause=cause, workspace=paths.root.name),
    )


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
