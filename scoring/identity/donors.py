"""Looking up a donor by id, and lifting their suppression."""

from dataclasses import dataclass

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.storage import Database, Row, Run, load_query
from scoring.storage.statements import Relation


@dataclass(frozen=True)
class Donor:
    list_name: str
    donor_id: str

    def fetch_rows(self, db: Database, relation: str) -> list[Row]:
        """Return the rows of `relation` that have this donor's list_name and donor_id."""
        statement = "from $relation where list_name = $list_name and donor_id = $donor_id"
        return db.fetch_rows(statement, relation=Relation(relation), **vars(self))


def find_donor(db: Database, donor_id: str, list_name: str | None) -> Donor:
    """Return the donor with `donor_id`. If `list_name` is None, exactly one list must have that id."""
    list_names = [
        name
        for name in db.fetch_column(load_query("identity/donor_lists"), donor_id=donor_id)
        if list_name in (None, name)
    ]
    if not list_names:
        scope = "any list" if list_name is None else f'the list "{list_name}"'
        raise AlmonerError(f'There is no donor "{donor_id}" on {scope}. Ids are text: 00042 is not 42.')
    if len(list_names) > 1:
        raise AlmonerError(
            f'"{donor_id}" is on the lists {format_list(list_names)}, and may be different people. Add --list.'
        )
    return Donor(list_names[0], donor_id)


def lift_suppression(run: Run, donor: Donor, reason: str) -> None:
    """Lift the suppression `reason` from `donor`. Other records of the same person stay suppressed."""
    reason_label = reason.replace("_", " ")
    suppressions = run.db.fetch_rows(load_query("identity/donor_suppressions"), **vars(donor))
    if not any(row["mark"] == reason for row in suppressions):
        raise AlmonerError(
            f'"{donor.donor_id}" is not suppressed as {reason_label}. `almoner why` shows their suppressions.'
        )
    if any(reason in row["marks"] for row in donor.fetch_rows(run.db, "staged.mailing_donors")):
        raise AlmonerError(
            f'The list itself still marks "{donor.donor_id}" as {reason_label}. '
            "Correct it there, import it, and lift again."
        )
    run.db.execute(load_query("identity/lift_matches"), reason=reason, run_id=run.run_id, **vars(donor))
