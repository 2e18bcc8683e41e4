"""Exports a campaign's mail file and pull list."""

from dataclasses import dataclass
from pathlib import Path

from scoring.delivery.files import write_file
from scoring.errors import AlmonerError
from scoring.identity.suppressions import import_configured_suppressions
from scoring.outreach.campaigns import find_campaign, refresh_address_flags
from scoring.storage import Run, load_query


@dataclass(frozen=True)
class ExportSummary:
    path: Path
    letters: int
    """The number of rows in the mail file, including seed addresses."""
    pull_list: Path | None
    pulled: int


def export_campaign(run: Run, campaign: str, path: Path) -> ExportSummary:
    """Write the mail file to `path` and, if any letter must be pulled, the pull list beside it."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise AlmonerError(f"{path}: the name of a mail file must end in .csv or .xlsx.")
    db = run.db
    record = find_campaign(db, campaign)
    import_configured_suppressions(run)
    run.progress("Writing the mail file", None)
    refresh_address_flags(db, record)
    members = db.materialize(
        "campaign_members", "from outreach.member_states where campaign_id = $id", id=record.campaign_id
    )
    parameters = {"members": members, "appeal_code": record.appeal_code}
    letters = db.materialize("mail_file_rows", load_query("outreach/mail_file"), campaign=campaign, **parameters)
    pulled_letters = db.materialize("pull_list_rows", load_query("outreach/pull_file"), **parameters)
    letter_count, pulled_count = (db.fetch_value(t"select count(*) from {rows}") for rows in (letters, pulled_letters))

    has_asks = db.fetch_value(t"select count(ask) from {members}")  # Asks are computed only from imported gifts.
    columns = t"*" if has_asks else t"* exclude (ask_low, ask, ask_high)"
    with db.open_relation(t"select {columns} from {letters}") as rows:
        write_file(rows, path)
    pull_list_path = path.with_stem(f"{path.stem}-pull") if pulled_count else None
    if pull_list_path:
        with db.open_relation(t"from {pulled_letters}") as rows:
            write_file(rows, pull_list_path)
    db.execute(load_query("outreach/mark_exported"), campaign=campaign, today=run.today, run_id=run.run_id)
    return ExportSummary(path, letter_count, pull_list_path, pulled_count)
