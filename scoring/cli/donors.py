"""The `why`, `lift` and `erase` commands."""

from collections.abc import Iterator

import click

from scoring.cli.group import main, open_workspace, print_json, print_lines, reason_option
from scoring.formatting import format_list
lazy from scoring.outreach.donor_explanation import DonorExplanation
lazy from scoring.reporting.reasons import Reason
lazy from scoring.storage import Row
lazy from scoring.targets import get_rankings

donor_list_option = click.option("--list", "list_name", metavar="NAME", help="The list, when the id is on several.")


@main.command("why")
@click.argument("donor_id")
@donor_list_option
@click.option("--all", "show_all", is_flag=True, help="Print all data stored about the person, as JSON.")
def explain_donor(donor_id: str, list_name: str | None, show_all: bool) -> None:
    """Explain one donor's score, and whether they are mailed."""
    if show_all:
        with open_workspace() as workspace:
            personal_data = workspace.everything_held(donor_id, list_name)
        print_json(personal_data)
        return
    with open_workspace() as workspace:
        explanation, reasons = workspace.why(donor_id, list_name)
    print_lines(*_format_score(explanation, reasons), *_format_mailing_history(explanation))


@main.command("lift")
@click.argument("donor_id")
@donor_list_option
@reason_option
def lift_suppression(donor_id: str, list_name: str | None, reason: str) -> None:
    """Lift a suppression from one donor."""
    with open_workspace() as workspace:
        workspace.lift(donor_id, list_name, reason)
    print_lines(f"Lifted {reason} from {donor_id}. Remove them from any suppression file that you import again.")


@main.command("erase")
@click.argument("donor_id")
@donor_list_option
def erase_donor(donor_id: str, list_name: str | None) -> None:
    """Erase a person permanently, and exclude them from later imports."""
    with open_workspace() as workspace:
        erasure = workspace.erase(donor_id, list_name)
    print_lines(f"Erased {format_list(f'{record.donor_id} from {record.list_name}' for record in erasure.records)}.")
    for path in erasure.files_deleted:
        print_lines(f"Deleted {path}, which named them.")
    if erasure.exported_campaigns:
        print_lines(f"They were in the export of {format_list(erasure.exported_campaigns)}: tell the mail house.")
    print_lines("Your own files, such as the CRM's export, earlier mail files and backups, are not changed.")


def _format_score(explanation: DonorExplanation, reasons: list[Reason]) -> Iterator[str]:
    name_and_city = ", ".join(filter(None, [explanation.details.get("full_name"), explanation.details.get("city")]))
    donor = explanation.donor
    yield f"{donor.donor_id} on the list {donor.list_name}{f': {name_and_city}' if name_and_city else ''}"
    if not (score := explanation.score):
        yield f"No score: {explanation.unscored_reason or 'no longer on the list'}."
        return
    ranking = get_rankings()[score["basis"]]
    yield f"Score {score['score']:.3f}, rank {score['rank']:,}: {ranking.explain_score(score, explanation.currency)}"
    if not reasons:
        yield "  No reasons: they require a scorecard, and a list that is unchanged since it was scored."
    elif ranking.reasons_heading:
        yield ranking.reasons_heading
    for reason in reasons:
        if not ranking.hides_negligible_reasons or round(reason.contribution, 2):
            yield f"  {reason.contribution:+.2f}  {reason.words}"


def _format_mailing_history(explanation: DonorExplanation) -> Iterator[str]:
    if eligibility := explanation.standing:
        if eligibility["is_recommended"]:
            yield "Today: would be mailed."
        else:
            cause = eligibility["meaning"] or get_rankings()[explanation.score["basis"]].not_recommended_reason
            yield f"Today: would not be mailed: {cause.lower()}."
    for suppression in explanation.suppressions:
        reason = suppression["mark"].replace("_", " ")
        yield (
            f"Suppressed as {reason} since {suppression['run_date']}, by {suppression['source']}, "
            f"matched by {suppression['matched_by']}."
        )
    for campaign in explanation.campaigns:
        yield f"Campaign {campaign['campaign']} ({campaign['selected_date']}): {_format_campaign_outcome(campaign)}."


def _format_campaign_outcome(campaign: Row) -> str:
    if campaign["pulled_for"]:
        return f"selected, then pulled: {campaign['pulled_for']}"
    if campaign["is_control"]:
        return "not mailed: in the control group"
    if campaign["is_control"] is None:
        return f"not mailed: {campaign['meaning'].lower()}"
    state = "mailed" if campaign["exported_date"] else "selected, not exported yet"
    return state if campaign["step"] == "letter" else f"{state}, in their household's letter"
