"""Render reports, with or without marked copies of 0.2.0's templates, and extract their figures and markers."""

import email
import email.policy
import html
import re
import shutil

import pytest

from scoring import AlmonerError

from .scenario import DONOR_COUNTS, REPORT_DAY_OFFSET
from .snapshots import set_clock

MARKER = re.compile(r"usercopy_(\w+?)_end")
ENTRY_TEMPLATE = re.compile(r"(net_)?outreach\.html\.j2|email/(net_)?(subject|body)\.\w+\.j2")
TEMPLATE_SUBSETS = {
    "all": lambda path: True,
    "outreach page": lambda path: path == "outreach.html.j2",
    "net": lambda path: "net_" in path,
    "email": lambda path: path.startswith("email/"),
    "included files": lambda path: not ENTRY_TEMPLATE.fullmatch(path),
}
FILTER_EXPRESSIONS = [
    "1234.6|count",
    "0.256|percent",
    "0.256|percent(digits=1)",
    "0.256|chance",
    "0.9999|chance",
    "1234.5|money('$')",
    "(-1234.6)|money('£', 0)",
    "250000|short_money(currency='$')",
    "report.scored_on|day",
    "1|plural('letter')",
    "1200|plural('letter')",
    "'two words'|sentence",
    "['a', 'b', 'c']|listed",
]


def format_marker_name(path):
    return re.sub(r"\W", "_", path)


def add_marker(path, source):
    """Make the template at `path` print a marker, whether it is rendered, included, extended or imported."""
    marker = f"usercopy_{format_marker_name(path)}_end"
    if path.endswith(".css"):
        return f"{source}\nbody {{ --{marker}: 0 }}\n"
    return marker + " " + re.sub(r"\{%-? macro .*?%\}", lambda tag: f"{tag[0]}{marker} ", source)


def install_templates(workspace, template_directory, subset):
    shutil.rmtree(workspace.path / "templates", ignore_errors=True)
    for source in template_directory.rglob("*.*"):
        path = source.relative_to(template_directory).as_posix()
        if TEMPLATE_SUBSETS[subset](path):
            destination = workspace.path / "templates" / path
            destination.parent.mkdir(parents=True, exist_ok=True)
            destination.write_text(add_marker(path, source.read_text(encoding="utf-8")), encoding="utf-8")


def read_email_parts(path):
    message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    parts = {part.get_content_type(): part for part in message.walk() if not part.is_multipart()}
    return {"subject": str(message["subject"])} | {name: part.get_content() for name, part in parts.items()}


def render_outreach(workspace):
    """Return the text of each list's page and email parts."""
    documents = {}
    shutil.rmtree(workspace.path / "outbox")  # An email that is already in the outbox is not written again.
    (workspace.path / "outbox").mkdir()
    with set_clock(REPORT_DAY_OFFSET):
        for list_name in DONOR_COUNTS:
            report = workspace.report("outreach", list_name)
            documents[f"{list_name} page"] = report.page.read_text(encoding="utf-8")
            documents |= {f"{list_name} {name}": text for name, text in read_email_parts(report.email).items()}
    return documents


def render_other_reports(workspace):
    with set_clock(REPORT_DAY_OFFSET):
        reports = {kind: workspace.report(kind) for kind in ("data", "models")}
        for campaign in workspace.sql("select campaign from outreach.campaigns order by all")["campaign"]:
            reports[f"campaign {campaign}"] = workspace.report("campaign", campaign=campaign)
    return {name: report.page.read_text(encoding="utf-8") for name, report in reports.items()}


def render_failure_notice(workspace):
    (workspace.path / "almoner.toml").write_text('[lists.main]\nsource = "missing.csv"\n', encoding="utf-8")
    earlier_paths = set(workspace.path.glob("outbox/*.eml"))
    with set_clock(REPORT_DAY_OFFSET), pytest.raises(AlmonerError, match=r"missing\.csv"):
        workspace.nightly()
    [path] = set(workspace.path.glob("outbox/*.eml")) - earlier_paths
    return {f"failure {name}": text for name, text in read_email_parts(path).items()}


def render_filters(workspace):
    (workspace.path / "templates").mkdir(exist_ok=True)
    source = "".join(f"{{{{ {expression} }}}}\n" for expression in FILTER_EXPRESSIONS)
    (workspace.path / "templates/outreach.html.j2").write_text(source, encoding="utf-8")
    with set_clock(REPORT_DAY_OFFSET):
        lines = workspace.report().page.read_text(encoding="utf-8").splitlines()
    return dict(zip(FILTER_EXPRESSIONS, lines, strict=True))


def extract_markers(documents):
    return {name: sorted(set(MARKER.findall(text))) for name, text in documents.items()}


def extract_figures(documents):
    """Return the distinct numbers in each document's visible text, without ids, hashes and run numbers."""
    figures = {}
    for name, document in documents.items():
        text = html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", MARKER.sub("", document)))
        text = re.sub(r"\S+-[0-9a-f]{8}\b|\brun \d+|\S+\.html", " ", text)
        numbers = re.findall(r"([-−]?)\$?(?<![\w.])(\d+(?:,\d{3})*(?:\.\d+)?)", text)
        figures[name] = sorted({float(digits.replace(",", "")) * (-1 if sign else 1) for sign, digits in numbers})
    return figures
