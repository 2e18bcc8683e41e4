"""The `import results` command."""

from typing import Any

import click

from scoring.cli.group import list_option, open_workspace, print_lines
from scoring.cli.import_summaries import format_appeal_summary
from scoring.cli.imports import import_group, query_option, sheet_option, table_option


@import_group.command("results")
@click.argument("source", metavar="FILE")
@click.option("--responded", required=True, metavar="COL", help="The column that marks who gave.")
@click.option("--amount", required=True, metavar="COL", help="The column with the gift amount.")
@click.option("--true-rate", type=float, metavar="P", help="The real response rate, if FILE oversamples responders.")
@click.option("--trust", multiple=True, metavar="COL", help="Use COL although it seems to reveal the outcome.")
@list_option
@sheet_option
@table_option
@query_option
def import_results(**options: Any) -> None:
    """Import a past appeal's responses, one row per person mailed.

    The other columns are the model's features, so they must hold the values from before the appeal. FILE replaces
    the list's previous appeal.
    """
    with open_workspace() as workspace:
        summary = workspace.import_results(**options)
    print_lines(*format_appeal_summary(summary))
