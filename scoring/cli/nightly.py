"""The `nightly` and `send` commands."""

import sys

import click

from scoring.cli.gift_summaries import format_gift_summary
from scoring.cli.group import main, open_workspace, print_lines
from scoring.cli.import_summaries import format_import_summary
from scoring.cli.model_summaries import format_score_summary
from scoring.cli.workspace_summaries import format_report_paths
from scoring.errors import AlmonerError
from scoring.formatting import format_count_noun
lazy from scoring.delivery.sender import Delivery
lazy from scoring.pipeline.redaction import redact_error


@main.command("nightly")
@click.option("--dry-run", is_flag=True, help="Run every step, but change and send nothing.")
@click.option(
    "--accept", is_flag=True, help="Accept a file that looks stale, truncated, much smaller or of other people."
)
def run_nightly(dry_run: bool, accept: bool) -> None:
    """Import, score, draft, report, publish and send."""
    with open_workspace() as workspace:
        try:
            result = workspace.nightly(dry_run=dry_run, accept=accept)
        except Exception as error:
            if dry_run or sys.stderr.isatty():
                raise
            raise AlmonerError(redact_error(error)) from error  # Cron mails standard error.
    for gift_summary in result.gifts:
        print_lines(*format_gift_summary(gift_summary, with_columns=False))
    for note in result.notes:
        print_lines(note)
    for list_result in result.lists:
        if list_result.imported:
            print_lines(*format_import_summary(list_result.imported, with_columns=False))
        print_lines(
            *format_score_summary(list_result.scored), f"Drafted {format_count_noun(list_result.letters, 'letter')}."
        )
    for report_paths in result.files:
        print_lines(*format_report_paths(report_paths, with_email=result.delivery is None))
    if dry_run:
        print_lines("Dry run: nothing was changed or sent.")
    if result.delivery:
        _print_delivery(result.delivery, "The scores are published, but mail had a problem.")


@main.command("send")
@click.option("--held", is_flag=True, help="Also send the mail in outbox/held/.")
def send_mail(held: bool) -> None:
    """Deliver the outbox."""
    with open_workspace() as workspace:
        delivery = workspace.send(held=held)
    _print_delivery(delivery, "Mail had a problem.")


def _print_delivery(delivery: Delivery, failure_message: str) -> None:
    print_lines(*(f"Sent {path.name}." for path in delivery.sent) if delivery.sent else ["No mail was sent."])
    if delivery.problems:
        raise AlmonerError("\n".join([failure_message, *delivery.problems]))
    for path in delivery.held:
        print_lines(f"Held: {path}. To send it, run `almoner send --held`; if not, move it to outbox/sent/.")
