"""Refusing an import that would replace a list with a file that is cut off, much smaller or of other people."""

from dataclasses import dataclass
from pathlib import Path

from scoring.errors import AlmonerError
from scoring.formatting import format_count_noun
from scoring.identity.continuity import (
    Contact,
    IdComparison,
    compare_ids,
    estimate_match_fraction,
    estimate_reused_address_count,
    sample_contacts,
)
from scoring.pipeline.truncation import TRUNCATION_MESSAGE, has_truncated_last_cell, materialize_last_cells
from scoring.readers.data_source import DataSource
from scoring.settings import expand_variables
from scoring.storage import Database, Run, load_query
from scoring.storage.records import SourceRecord
from scoring.storage.statements import Relation

_SMALL_LIST_SIZE = 10
_MAX_MISSING_FRACTION = 0.5
_MAX_RESPELLED_FRACTION = 0.05
_MAX_REUSED_ADDRESS_FRACTION = 0.2
_OTHER_LIST_ADVICE = "If it is a separate list, import it with --name NAME."
_CARRY_OVER_WARNING = (
    "Accepting it leaves gifts, campaign history, opt-outs and deaths with their ids, whoever has those ids in this "
    "file; opt-outs and deaths also follow each person by name and address. After a renumbering, run "
    "`almoner import gifts --replace` too."
)


class ListImport(SourceRecord, frozen=True):
    """A list's current row of raw.sources, with its donor count."""

    rows_loaded: int


@dataclass(frozen=True)
class Baseline:
    """A list's state before an import. Before the first import, `source` is None and `sample` is empty."""

    source: ListImport | None
    sample: list[Contact]
    last_cells: Relation | None = None
    """The result of `materialize_last_cells`."""


def read_baseline(db: Database, data_source: DataSource, list_name: str) -> Baseline:
    """Return what `check_replacement` needs of the list, before `data_source` replaces it."""
    source = db.fetch_record(ListImport, load_query("pipeline/current_list_import"), list_name=list_name)
    if source is None or data_source.has_same_content(source):
        return Baseline(source, [])
    return Baseline(source, sample_contacts(db, source), materialize_last_cells(db, source, data_source))


def check_replacement(run: Run, data_source: DataSource, list_name: str, baseline: Baseline, accept_hint: str) -> None:
    """Raise AlmonerError unless the list's current import is a plausible successor of `baseline`."""
    old = baseline.source
    new = run.db.fetch_one(ListImport, load_query("pipeline/current_list_import"), list_name=list_name)
    if old and new.sha256 == old.sha256:
        return
    problem = _detect_truncation(
        run.db, baseline, new, is_scheduled_export=_is_configured_source(run, data_source, list_name)
    )
    if old and not problem:
        problem = _detect_identity_changes(run.db, baseline.sample, old, new) or _detect_shrinkage(
            old, new, run.settings.nightly.most_shrinkage
        )
    if problem:
        raise AlmonerError(f"{problem} If the file is right, {accept_hint}.")


def _is_configured_source(run: Run, data_source: DataSource, list_name: str) -> bool:
    setting = run.settings.get_list_settings(list_name).source
    if setting is None or not isinstance(data_source.location, Path):
        return False
    return data_source.location.resolve() == (run.paths.root / expand_variables(setting)).resolve()


def _count_lost_rows(old: ListImport, new: ListImport) -> int:
    """Return the decrease in the donor count. A decrease of 1 in a small list counts as 0."""
    lost_count = max(old.rows_loaded - new.rows_loaded, 0)
    return 0 if lost_count == 1 and old.rows_loaded < _SMALL_LIST_SIZE else lost_count


def _detect_truncation(db: Database, baseline: Baseline, new: ListImport, *, is_scheduled_export: bool) -> str | None:
    """A missing final line end counts only if the previous file had one, and there is further evidence."""
    old = baseline.source
    is_truncated = new.ending == "short row" or (
        new.ending == "open line"
        and old
        and old.ending == "whole"
        and (
            is_scheduled_export
            or _count_lost_rows(old, new)
            or (baseline.last_cells and has_truncated_last_cell(db, new.source_id, baseline.last_cells))
        )
    )
    return TRUNCATION_MESSAGE if is_truncated else None


def _detect_shrinkage(old: ListImport, new: ListImport, max_fraction: float) -> str | None:
    if _count_lost_rows(old, new) > max_fraction * old.rows_loaded:
        return f"it has {new.rows_loaded:,} donors, down from {old.rows_loaded:,}."
    return None


def _detect_identity_changes(db: Database, sample: list[Contact], old: ListImport, new: ListImport) -> str | None:
    if not sample:
        return None
    comparison = compare_ids(db, sample, new.source_id)
    if reassigned_count := _count_reassigned_ids(comparison):
        cause = (
            f'its ids name other people than they do in the list "{new.list_name}" '
            f"({reassigned_count:,} of {comparison.shared_count:,} ids compared)."
        )
        return f"{cause} {_OTHER_LIST_ADVICE} {_CARRY_OVER_WARNING}"
    return (
        _detect_respelled_ids(db, comparison, new)
        or _detect_shifted_addresses(db, comparison, new)
        or _detect_missing_donors(db, sample, comparison, old, new)
    )


def _detect_respelled_ids(db: Database, comparison: IdComparison, new: ListImport) -> str | None:
    """Stored rows join to donors by the exact id, so a new spelling is harmless only if none has the previous one."""
    if comparison.respelled_count <= max(1, _MAX_RESPELLED_FRACTION * comparison.shared_count):
        return None
    detached_count = db.fetch_value(
        load_query("pipeline/count_detached_donors"), list_name=new.list_name, source_id=new.source_id
    )
    if not detached_count:
        return None
    return (
        f'its ids differ from those of the list "{new.list_name}" in leading zeros or letter case, as 42 does from '
        f"00042 ({comparison.respelled_count:,} of {comparison.shared_count:,} ids compared). That would detach "
        f"{format_count_noun(detached_count, 'donor')} from their gifts, campaign history or opt-outs. "
        f"Export it again with the ids as text, and do not save it from a spreadsheet. {_CARRY_OVER_WARNING}"
    )


def _detect_shifted_addresses(db: Database, comparison: IdComparison, new: ListImport) -> str | None:
    """After a move or a standardisation the previous address leaves the list. After a shift, another id has it."""
    max_count = max(2, _MAX_REUSED_ADDRESS_FRACTION * comparison.shared_count)
    if len(comparison.previous_addresses) <= max_count:
        return None
    reused_count = estimate_reused_address_count(db, comparison.previous_addresses, new.source_id)
    if reused_count <= max_count:
        return None
    return (
        f'its donors have addresses that other ids have in the list "{new.list_name}" (about {reused_count:,} of '
        f"{comparison.shared_count:,} ids compared). Check whether the address column was sorted or shifted alone."
    )


def _detect_missing_donors(
    db: Database, sample: list[Contact], comparison: IdComparison, old: ListImport, new: ListImport
) -> str | None:
    # The ids that a smaller file must lack are left to the shrinkage check.
    expected_count = len(sample) * min(1, new.rows_loaded / old.rows_loaded)
    missing_count = expected_count - comparison.shared_count
    if missing_count < 2 or missing_count <= _MAX_MISSING_FRACTION * expected_count:
        return None
    counts = f"({len(comparison.missing):,} of {len(sample):,} compared)"
    if estimate_match_fraction(db, comparison.missing, new.source_id) <= _MAX_MISSING_FRACTION:
        cause = f'it is of other people: it lacks most donors of the list "{new.list_name}" {counts}.'
        return f"{cause} {_OTHER_LIST_ADVICE} {_CARRY_OVER_WARNING}"
    # A generated id changes with the format of the name or address, which is no fault of the file.
    if 2 * sum(contact.has_generated_id for contact in comparison.missing) > len(comparison.missing):
        return None
    return (
        f'the donors of the list "{new.list_name}" have other ids in it {counts}, which would detach them from any '
        f"gifts, campaign history and opt-outs. {_CARRY_OVER_WARNING}"
    )


def _count_reassigned_ids(comparison: IdComparison) -> int:
    """Return the count of ids that name other people, or 0 if corrections and moves could explain that many."""
    # Each count, with its tolerated count and fraction. Weaker evidence has a higher tolerance.
    tolerances = [
        (comparison.name_and_address_changes, 0, 0.05),
        (comparison.name_changes, 1, 0.2),
        (comparison.unnamed_address_changes, 2, 0.5),
    ]
    excessive_counts = (
        count
        for count, max_count, max_fraction in tolerances
        if count > max(max_count, max_fraction * comparison.shared_count)
    )
    return max(excessive_counts, default=0)
