"""Looks up a list and its scoring by name."""

from scoring.errors import AlmonerError
from scoring.formatting import format_list, format_suggestion
from scoring.storage.database import Database
from scoring.storage.records import ScoringRecord, SourceRecord


def get_current_list(db: Database, name: str) -> SourceRecord:
    """Return the current import of the list `name`, or raise if there is none."""
    lists = {
        source.list_name: source
        for source in db.fetch_records(SourceRecord, "from raw.sources where is_current and kind = 'list'")
        if source.list_name
    }
    if name not in lists:
        hint = format_suggestion(name, lists) or (f" There is {format_list(sorted(lists))}." if lists else "")
        raise AlmonerError(f'There is no list called "{name}".{hint} Import one with `almoner import list FILE`.')
    return lists[name]


def get_current_scoring(db: Database, name: str) -> ScoringRecord:
    """Return the latest scoring of the list `name`, or raise if there is none or it is stale."""
    get_current_list(db, name)
    scoring = db.fetch_record(ScoringRecord, "from scores.current_scorings where list_name = $name", name=name)
    if not scoring or scoring.is_stale:
        state = "has changed since it was scored" if scoring else "has not been scored"
        option = "" if name == "main" else f" --list {name}"
        raise AlmonerError(f'The list "{name}" {state}. Run `almoner score{option}` first.')
    return scoring


def has_addresses(db: Database, source_id: int) -> bool:
    return bool(
        db.fetch_value(
            "select count(*) from staged.columns where source_id = $id and column_name = 'address'", id=source_id
        )
    )
