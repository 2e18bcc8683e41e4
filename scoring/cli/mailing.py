"""The `select` and `export` commands."""

import shlex
from collections.abc import Iterator
from typing import Any

import click

from scoring.cli.group import list_option, main, open_workspace, print_lines
from scoring.formatting import format_count_noun, format_money
lazy from scoring.outreach.campaigns import Selection


@main.command("select")
@click.argument("campaign")
@list_option
@click.option("--letters", type=int, metavar="N", help="Send at most N letters.")
@click.option("--budget", type=float, metavar="X", help="Spend at most X.")
@click.option("--cost", type=float, metavar="X", help="The cost of a letter. [default: cost_per_letter]")
@click.option("--control", type=float, default=0, metavar="F", help="The control group's fraction, such as 0.1.")
@click.option("--appeal-code", metavar="CODE", help="The code on every letter. [default: CAMPAIGN]")
@click.option("--replace", is_flag=True, help="Select again a campaign that has not been exported.")
@click.option("--dry-run", is_flag=True, help="Show the selection without saving it.")
def select_campaign(**options: Any) -> None:
    """Select the best eligible households and save them as a campaign.

    Without --letters or --budget, selects the recommended households. On a list scored by the response model, it
    never selects a letter that is expected to lose money.
    """
    with open_workspace() as workspace:
        selection = workspace.select(**options)
    saved_message = f"Campaign saved. Next: `almoner export {shlex.quote(selection.campaign)} FILE.xlsx`."
    print_lines(*_format_selection(selection), "Dry run: nothing was saved." if options["dry_run"] else saved_message)


@main.command("export")
@click.argument("campaign")
@click.argument("file")
def export_campaign(campaign: str, file: str) -> None:
    """Write a campaign's file for the mail house, as .csv or .xlsx."""
    with open_workspace() as workspace:
        export_result = workspace.export(campaign, file)
    print_lines(f"Wrote {format_count_noun(export_result.letters, 'letter')} to {export_result.path}.")
    if export_result.pull_list:
        print_lines(f"Letters to pull from any earlier file: {export_result.pulled:,}, in {export_result.pull_list}.")


def _format_selection(selection: Selection) -> Iterator[str]:
    for row in selection.waterfall:
        if row["removed"] or not row["position"]:
            removed = f"-{row['removed']:,}" if row["removed"] else ""
            yield f"  {row['meaning']:<42}{removed:>11}{row['remaining']:>11,}"
    currency, census_letter_count = selection.currency, selection.letters - selection.by_results
    seeds = f" and {selection.seeds:,} to seed addresses" if selection.seeds else ""
    letters, cost = format_count_noun(selection.letters, "letter"), format_money(selection.cost, currency)
    total = f"{selection.campaign}: {letters}{seeds}, for {cost}."
    census_forecast = f"{selection.expected_hits:,.0f} should reach a high earner."
    response_forecast = (
        f"should bring about {format_count_noun(selection.expected_gifts, 'gift')} worth "
        f"{format_money(selection.expected_revenue, currency)}, "
        f"or {format_money(selection.expected_net, currency)} net."
    )
    if not selection.by_results:
        yield f"{total} About {census_forecast}"
    elif not census_letter_count:
        yield f"{total} The letters {response_forecast}"
    else:
        yield total
        yield f"  {selection.by_results:,} scored by the response model {response_forecast}"
        yield f"  {census_letter_count:,} scored by the census model have no gift forecast: about {census_forecast}"
    if selection.unused_letters:
        yield (
            f"The limit allows {format_count_noun(selection.unused_letters, 'more letter')}, but no other "
            "household is expected to cover the cost of one."
        )
    if selection.below_cut:
        yield f"To fill the limit, {selection.below_cut:,} households below the recommendation threshold were selected."
    if selection.detectable_lift is not None:
        rate = selection.usual_response
        yield (
            f"A control group of {selection.controls:,} could detect a lift in response from {rate:.1%} to "
            f"{rate + selection.detectable_lift:.1%} or more (80% power, 95% confidence)."
        )
