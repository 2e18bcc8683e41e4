"""The `write-back` command."""

import click

from scoring.cli.group import list_option, main, open_workspace, print_lines


@main.command("write-back")
@click.argument("target")
@list_option
@click.option("--table", default="almoner_scores", show_default=True, metavar="NAME", help="The table, for a URL.")
@click.option("--reasons", is_flag=True, help="Add each donor's three strongest reasons, in plain words.")
def write_back_scores(target: str, list_name: str, table: str, reasons: bool) -> None:
    """Write a list's scores out for the CRM.

    TARGET is a .csv, .xlsx or .parquet file, or a SQLAlchemy URL.
    """
    with open_workspace() as workspace:
        destination = workspace.write_back(target, list_name, table, reasons=reasons)
    print_lines(f"Wrote the scores of {list_name} to {destination}.")
