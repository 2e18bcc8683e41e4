"""The `import census`, `import list`, `import gifts` and `import suppressions` commands."""

from typing import Any

import click

from scoring.cli.gift_summaries import format_gift_summary
from scoring.cli.group import list_option, main, open_workspace, print_lines, reason_option
from scoring.cli.import_summaries import format_import_summary, format_score_command, format_suppression_summary

sheet_option = click.option("--sheet", metavar="NAME", help="The sheet of a workbook. [default: detected]")
table_option = click.option("--table", metavar="NAME", help="The table to read, when FILE is a database URL.")
query_option = click.option("--query", metavar="SQL", help="The query to read, when FILE is a database URL.")


@main.group("import")
def import_group() -> None:
    """Load a census, a donor list, gifts, appeal results or suppressions."""


@import_group.command("census")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Replace the population and its held-out rows.")
@click.option("--label", metavar="COL", help="The column that marks a high income. [default: detected]")
@click.option("--above", type=float, metavar="N", help="The label is an amount, and high means over N.")
@click.option("--held-out", metavar="FILE", help="The test set for models. [default: 20% of the population]")
@sheet_option
@table_option
@query_option
def import_census(files: tuple[str, ...], **options: Any) -> None:
    """Add labelled people to the population that models are trained on."""
    with open_workspace() as workspace:
        file_summaries = workspace.import_census(*files, **options)
    for summary in file_summaries:
        print_lines(*format_import_summary(summary))


@import_group.command("list")
@click.argument("source", metavar="[FILE]", required=False)
@click.option("--name", default="main", show_default=True, metavar="NAME", help="The list.")
@sheet_option
@table_option
@query_option
@click.option("--accept", is_flag=True, help="Accept a file that looks truncated, much smaller or of other people.")
def import_list(**options: Any) -> None:
    """Make FILE the current state of a donor list.

    FILE is CSV or other separated text, a workbook, Parquet, or a SQLAlchemy URL. The default is the list's
    source in almoner.toml.
    """
    with open_workspace() as workspace:
        summary = workspace.import_list(**options)
    print_lines(*format_import_summary(summary))
    if not summary.is_unchanged:
        print_lines(f"Next: {format_score_command(options['name'])}.")


@import_group.command("gifts")
@click.argument("source", metavar="[FILE]", required=False)
@list_option
@click.option("--replace", is_flag=True, help="Delete the list's stored gifts first.")
@sheet_option
@table_option
@query_option
def import_gifts(**options: Any) -> None:
    """Add a gift export, one row per gift, to a list's gifts.

    Only money received counts, and exports may overlap. The default FILE is the list's gifts in almoner.toml.
    """
    with open_workspace() as workspace:
        summary = workspace.import_gifts(**options)
    print_lines(*format_gift_summary(summary))
    if summary.has_list and not summary.is_unchanged:
        print_lines(f"Next: {format_score_command(summary.list_name)}, to train on them.")


@import_group.command("suppressions")
@click.argument("source", metavar="FILE")
@click.option("--list", "list_name", metavar="NAME", help="The list that its ids belong to. [default: every list]")
@reason_option
@sheet_option
@table_option
@query_option
def import_suppressions(**options: Any) -> None:
    """Add people who must not be mailed, by id or by name and address."""
    with open_workspace() as workspace:
        summary = workspace.import_suppressions(**options)
    print_lines(*format_suppression_summary(summary))
