"""The `report`, `sql`, `publish` and `status` commands."""

import sys
from typing import BinaryIO

import click

from scoring.cli.group import list_option, main, open_workspace, print_json, print_lines
from scoring.cli.workspace_summaries import format_report_paths, format_status
from scoring.storage.views import decode_sql
lazy from scoring.storage.query_output import OutputFormat


@main.command("report")
@click.argument("kind", type=click.Choice(["outreach", "data", "models", "campaign"]), default="outreach")
@list_option
@click.option("--campaign", metavar="NAME", help="For the campaign report. [default: the list's last]")
def render_report(kind: str, list_name: str, campaign: str | None) -> None:
    """Render a report, and the outreach report's email."""
    with open_workspace() as workspace:
        report_paths = workspace.report(kind, list_name, campaign)
    print_lines(*format_report_paths(report_paths))


# A query may start with a `--` comment, which click would parse as an option.
@main.command("sql", context_settings={"ignore_unknown_options": True})
@click.argument("query", required=False)
@click.option("--file", type=click.File("rb"), help="Read the SQL from this file.")
@click.option(
    "--format", "output_format", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
def run_query(query: str | None, file: BinaryIO | None, output_format: OutputFormat) -> None:
    """Query the published copy, read-only.

    The SQL is QUERY, or a file, or standard input if QUERY is - or left out. Of several statements, the last gives
    the result.
    """
    if (file and query) or (not file and query is None and sys.stdin.isatty()):
        raise click.UsageError("Pass the SQL in exactly one way: as QUERY, with --file, or on standard input.")
    if query is None or query == "-":
        query = decode_sql((file or sys.stdin.buffer).read())
    with open_workspace() as workspace:
        workspace.write_sql(query, sys.stdout, output_format)


@main.command("publish")
def publish_copy() -> None:
    """Publish the analysts' copy again.

    Every command that changes data does so. Run this to apply a change in views/ or under [published].
    """
    with open_workspace() as workspace:
        published_path = workspace.publish()
    print_lines(f"Analysts' copy: {published_path}")


@main.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def show_status(as_json: bool) -> None:
    """Show the last run, the population, the lists and the model."""
    with open_workspace() as workspace:
        status = workspace.status()
    if as_json:
        print_json(status)
    else:
        print_lines(*format_status(status))
