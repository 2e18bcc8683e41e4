"""The `compare` and `promote` commands."""

from collections.abc import Iterator

import click

from scoring.cli.group import main, open_workspace, print_lines
from scoring.cli.model_summaries import format_metrics
from scoring.formatting import format_list
from scoring.workspace import DEFAULT_BUDGET_SECONDS, DEFAULT_MAX_ROWS
lazy from scoring.analysis.stored_comparison import Comparison
lazy from scoring.storage import Row
lazy from scoring.training.promotions import Promotion


@main.command("compare")
@click.option("--study", is_flag=True, help="The CharityML study's setting: all files, complete rows, every column.")
@click.option(
    "--budget",
    type=float,
    default=DEFAULT_BUDGET_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="The time limit for tuning.",
)
@click.option(
    "--rows", default=DEFAULT_MAX_ROWS, show_default=True, metavar="N", help="Sample a larger population to N rows."
)
def compare_models(study: bool, budget: float, rows: int) -> None:
    """Tune and compare ten model families."""
    with open_workspace() as workspace:
        comparison = workspace.compare(study=study, budget=budget, rows=rows)
    print_lines(*_format_setup(comparison), "", *_format_leaderboard(comparison), "", *_format_findings(comparison))


@main.command("promote")
@click.argument("model", required=False)
@click.option("--back", is_flag=True, help="Undo the last promotion.")
def promote_model(model: str | None, back: bool) -> None:
    """Choose the model that scores lists.

    MODEL is a model_id or a family from models.leaderboard, or "winner".
    """
    if back == (model is not None):
        raise click.UsageError("Pass either MODEL or --back.")
    with open_workspace() as workspace:
        promotion = workspace.roll_back() if model is None else workspace.promote(model)
    print_lines(*_format_promotion(promotion))


def _format_setup(comparison: Comparison) -> Iterator[str]:
    setting = comparison.setting
    is_sample = setting["people"] > setting["train_rows"] + setting["test_rows"]
    yield (
        f"Comparison {setting['comparison_id']}: {setting['train_rows']:,} training rows and "
        f"{setting['test_rows']:,} test rows, {'sampled from' if is_sample else 'of'} {setting['people']:,} people."
    )
    if comparison.protected_used:
        yield f"Protected, but used here: {format_list(comparison.protected_used)}."
    if comparison.protected_left_out:
        yield f"Left out as protected: {format_list(comparison.protected_left_out)}."
    if comparison.trials_done < comparison.trials_planned:
        yield (
            f"The budget allowed {comparison.trials_done} of {comparison.trials_planned} tuning trials. "
            "A larger --budget runs them all, and then every run gives the same result."
        )


def _format_leaderboard(comparison: Comparison) -> Iterator[str]:
    metric_name = f"F{comparison.setting['beta']:g}"
    table = [
        (
            "model",
            f"cv {metric_name}",
            "difference from winner (95%)",
            f"train {metric_name}",
            f"test {metric_name}",
            "test AUC",
            "fit s",
        )
    ]
    table += [
        (
            row["model_id"],
            f"{row['cv']['f_beta']:.3f}",
            _format_difference(row["cv_gap"]) if row["cv_gap"] else "winner",
            f"{row['train']['f_beta']:.3f}",
            f"{row['test']['f_beta']:.3f}",
            f"{row['test']['auc']:.4f}",
            f"{row['fit_seconds']:.2f}",
        )
        for row in filter(None, [*comparison.standings, comparison.refit])
    ]
    name_width, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells in table:
        yield "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths, strict=False)])


def _format_difference(difference: Row) -> str:
    return f"{difference['difference']:+.3f} ({difference['low']:+.3f} to {difference['high']:+.3f})"


def _format_findings(comparison: Comparison) -> Iterator[str]:
    winner, best, refit = comparison.winner, comparison.best, comparison.refit
    near_best_reason = f"within a standard error ({best['standard_error']:.3f}) of {best['model_id']}"
    yield f"Winner: {winner['model_id']}, {'the best' if winner is best else near_best_reason} in cross-validation."
    yield format_metrics(winner["test"])
    yield f"Most important: {format_list(row['column_name'] for row in comparison.top_five)}."
    if refit:
        yield (
            f"With only those five of {len(winner['column_names'])} columns, "
            f"test F{refit['test']['beta']:g} changes by "
            f"{_format_difference(refit['test_gap'])}, and a fit takes {refit['fit_seconds']:.2f} s "
            f"instead of {winner['fit_seconds']:.2f} s."
        )
    yield "All metrics are in models.leaderboard. Next: `almoner report models`, or `almoner promote MODEL`."


def _format_promotion(promotion: Promotion) -> Iterator[str]:
    settings = ", ".join(f"{name} {value}" for name, value in promotion.settings.items())
    source = f", with the settings of {promotion.model_id}" if promotion.model_id else ""
    yield f"Lists will be scored by {promotion.family}{f' ({settings})' if settings else ''}{source}."
    if promotion.column_names:
        yield f"It uses only these columns: {format_list(promotion.column_names)}."
    yield "Run `almoner score` to fit it to a list's columns and use it. Until then, the scores are unchanged."
