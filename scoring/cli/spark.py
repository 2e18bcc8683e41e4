"""The `score-spark` command."""

import warnings

import click

from scoring.cli.group import list_option, main, open_workspace, print_lines


@main.command("score-spark")
@click.argument("source")
@click.argument("target")
@list_option
@click.option("--keep", multiple=True, metavar="COLUMN", help="A column to copy to the scores. [default: the id]")
def score_spark(source: str, target: str, list_name: str, keep: tuple[str, ...]) -> None:
    """Score a Spark table into another, without importing it.

    SOURCE and TARGET are tables or, with a slash or the ending .parquet, paths. Spark takes its cluster and catalog
    from its own spark-defaults.conf.
    """
    with warnings.catch_warnings(record=True) as caught_warnings, open_workspace() as workspace:
        warnings.simplefilter("always", UserWarning)
        summary = workspace.score_spark(source, target, list_name, keep=keep or None)
    width = max(len(header) for header, _ in summary.columns)
    print_lines(*(f"  {header:<{width}}  ->  {name}" for header, name in summary.columns))
    counts = summary.counts()
    print_lines(
        *(str(warning.message) for warning in caught_warnings if warning.category is UserWarning),
        f"Scored {counts['scored']:,} of {counts['rows']:,} rows into {target} with {summary.model_id}, a census "
        f"model: {counts['recommended']:,} recommended.",
    )
