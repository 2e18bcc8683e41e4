"""The `init` and `demo` commands."""

import shlex
from pathlib import Path

import click

from scoring.cli.group import main, print_lines
from scoring.cli.model_summaries import format_score_summary, format_training_summary
from scoring.cli.progress import show_progress
from scoring.cli.workspace_summaries import format_population, format_report_paths
from scoring.workspace import Workspace
lazy from scoring.demo.donor_list import write_demo_list
lazy from scoring.demo.gifts import CAMPAIGN_NAME, LIST_NAME, simulate_giving

EXAMPLE_QUERY = (
    "select rank, full_name, city, score from scores.latest join clean.donors using (list_name, donor_id) "
    "where list_name = 'main' order by rank limit 10"
)

directory_argument = click.argument("directory", metavar="[DIR]", required=False, type=click.Path(path_type=Path))


@main.command("init")
@directory_argument
@click.pass_obj
def create_workspace(workspace_option: Path | None, directory: Path | None) -> None:
    """Create a workspace with the bundled census.

    DIR must be new or empty. The default is ./almoner-workspace.
    """
    directory = directory or workspace_option or Path("almoner-workspace")
    with show_progress() as progress:
        status = Workspace.create(directory, progress).status()
    print_lines(
        f"Created the workspace {directory}. Its settings are in {directory / 'almoner.toml'}.",
        format_population(status["population"]),
        f"Next: almoner -w {shlex.quote(str(directory))} import list YOUR_EXPORT.csv",
    )


@main.command("demo")
@directory_argument
@click.pass_obj
def run_demo(workspace_option: Path | None, directory: Path | None) -> None:
    """Create a workspace and run the nightly pipeline on the census.

    It trains on adult.data, and scores adult.test's people under made-up names and addresses. A second list has
    simulated gifts and a past campaign to train on. DIR must be new or empty. The default is ./almoner-demo.
    """
    directory = directory or workspace_option or Path("almoner-demo")
    with show_progress() as progress:
        workspace = Workspace.create(directory, progress)
        write_demo_list(workspace)
        # Import `main` first, so that the census model is fitted to its missing values and the second list reuses it.
        workspace.import_list()
        model = workspace.train("main")
        simulate_giving(workspace, progress)
        result = workspace.nightly()
        campaign_report = workspace.report("campaign", LIST_NAME)
    [main_summary, simulated_summary], [main_report, simulated_report] = (
        [list_result.scored for list_result in result.lists],
        result.files,
    )
    print_lines(
        format_population(workspace.status()["population"]),
        f"List main: the {main_summary.donors:,} held-out people, under made-up names and addresses.",
        *format_training_summary(model),
        *format_score_summary(main_summary),
        *format_report_paths(main_report),
        "",
        f"List {LIST_NAME}: {simulated_summary.donors:,} of those people, "
        f"with simulated gifts and a past campaign, {CAMPAIGN_NAME}.",
        *format_score_summary(simulated_summary),
        *format_report_paths(simulated_report),
        *format_report_paths(campaign_report),
        "",
        "A query to try:",
        f'  almoner -w {shlex.quote(str(directory))} sql "{EXAMPLE_QUERY}"',
    )
