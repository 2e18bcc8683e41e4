"""The `train` and `score` commands."""

import click

from scoring.cli.group import list_option, main, open_workspace, print_lines
from scoring.cli.model_summaries import format_model_selection, format_score_summary, format_training_summary


@main.command("train")
@click.option(
    "--list",
    "list_name",
    metavar="NAME",
    help="Fit to this list's columns and missing values. [default: all columns]",
)
def train_models(list_name: str | None) -> None:
    """Fit the scorecard or the promoted model, and any response model, and show their test metrics."""
    with open_workspace() as workspace:
        model, selections = workspace.train(list_name), workspace.verdicts()
    if model.is_population_model:
        print_lines(*format_training_summary(model))
    for name, selection in selections.items():
        if list_name in (None, name):
            print_lines(*format_model_selection(selection))


@main.command("score")
@list_option
def score_list(list_name: str) -> None:
    """Score a list, training first if no model fits it."""
    with open_workspace() as workspace:
        summary = workspace.score(list_name)
    print_lines(*format_score_summary(summary))
    if not summary.model.gives_reasons:
        print_lines("This model gives no reasons for each donor. The scorecard does: `almoner promote scorecard`.")
