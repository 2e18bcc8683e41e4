"""Imports a past appeal: one row per person mailed, with their attributes at the time and their response."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec import Struct
from msgspec.structs import asdict

from scoring.errors import AlmonerError, prefix_errors, validate_name
from scoring.giving.appeal_columns import AppealFeature, infer_appeal_features
from scoring.giving.appeal_features import build_appeal_header_mapping, build_inputs_query
from scoring.identity.erased_rows import drop_erased_rows
from scoring.identity.suppressions import apply_staged_suppressions
from scoring.lists.column import Column
from scoring.lists.feature_encoding import to_feature_arrays
from scoring.lists.header_mapping import ensure_list, find_header, matches_column
from scoring.lists.import_summary import MAX_REJECTS_SHOWN, get_import_record
from scoring.lists.known_columns import load_known_columns
from scoring.lists.sources import check_reject_fraction, drop_source, load_source
from scoring.lists.staging import build_contacts_query, get_raw_table_name
from scoring.lists.value_parsing import HeaderMapping, get_source_headers, parse_cells
from scoring.models.leakage import detect_leakage
from scoring.models.spec import Floats
from scoring.readers.data_source import DataSource
from scoring.readers.headers import LINE, normalize_header
from scoring.readers.loading import drop_rejected_rows
from scoring.storage import Database, Relation, Row, Run, load_query


@dataclass(frozen=True)
class AppealSummary:
    source: str
    list_name: str
    rows_read: int
    rows_loaded: int
    rows_rejected: int
    rows_skipped: int
    first_rejects: list[Row]
    responders: int
    without_amount: int
    """The number of responders whose gift amount is unknown."""
    mean_gift: float
    true_rate: float | None
    features: list[str]
    """The headers that a model may use."""
    left_out: dict[str, str]
    """Every other header except those of the outcome, with its exclusion reason."""
    replaced: str | None
    """The source of the list's previous appeal."""
    suppressed: int
    """The number of donors newly suppressed by this file's opt-outs or deaths."""
    notes: list[str] = field(default_factory=list)
    """Notices of input that was not read, such as a workbook's other sheets."""


class _AppealTotals(Struct, frozen=True):
    """The row of giving/appeal_totals.sql."""

    letter_count: int
    responder_count: int
    missing_amount_count: int
    mean_gift: float
    """0 if no responder has an amount."""


def import_appeal_responses(
    run: Run,
    data_source: DataSource,
    list_name: str,
    responded: str,
    amount: str,
    true_rate: float | None,
    trusted_headers: Sequence[str],
) -> AppealSummary:
    """Replace the list's past appeal. Its ids, outcomes and encoded features are stored, and its text is not.

    `responded` and `amount` are the headers of the outcome. `trusted_headers` are exempt from leakage detection.
    """
    db = run.db
    validate_name(list_name, "A list's name")
    if true_rate is not None and not 0 < true_rate < 1:
        raise AlmonerError(
            f"--true-rate must be greater than 0 and less than 1; got {true_rate:g}. It is the response rate of all "
            "letters, such as 0.05 for 5%."
        )

    @cache
    def is_known_header(cell: str) -> bool:
        is_outcome = normalize_header(cell) in {normalize_header(responded), normalize_header(amount)} - {""}
        return is_outcome or any(
            matches_column(cell, column) for column in load_known_columns().donor + load_known_columns().census
        )

    with prefix_errors(data_source.label):
        source_id = load_source(run, data_source, "results", None, is_known_header)
        check_reject_fraction(db, source_id)
        headers = get_source_headers(db, source_id)
        responded, amount, *trusted_headers = (
            find_header(name, headers) for name in (responded, amount, *trusted_headers)
        )
        run.progress(f"Cleaning {data_source.label}", None)
        contact_mapping = _map_contact_headers(run, headers, list_name)
        parse_cells(run, source_id, contact_mapping + _map_outcome_headers(responded, amount))
        drop_erased_rows(run, source_id, list_name)
        contacts = db.create_temp_view("appeal_contacts", build_contacts_query(db, source_id))
        flags = db.materialize(
            "suppression_flags", load_query("giving/appeal_suppression_flags"), list_name=list_name, contacts=contacts
        )
        outcomes = _materialize_outcomes(db, source_id, contacts, responded, amount)
        totals = db.fetch_one(_AppealTotals, load_query("giving/appeal_totals"), outcomes=outcomes)
        _validate_totals(totals, responded, amount)

        id_headers = [header for header, column in contact_mapping if column.role == "id"]
        headers = [header for header in headers if header not in (responded, amount)]
        features, exclusions = infer_appeal_features(run, source_id, headers, id_headers)
        parse_cells(run, source_id, build_appeal_header_mapping(features))
        inputs = db.materialize("appeal_inputs", build_inputs_query(run, source_id, features))
        untrusted_features = [feature for feature in features if feature.header not in trusted_headers]
        exclusions |= _detect_leaking_features(db, untrusted_features, outcomes, inputs)
        usable_features = [feature for feature in features if feature.header not in exclusions]
        if not usable_features and not id_headers:
            raise AlmonerError("it has no column to learn from, and no ids. Add what was known of each donor.")
    previous_source = db.fetch_value(
        "select source from results.appeals join raw.sources using (source_id) where appeals.list_name = $name",
        name=list_name,
    )
    _replace_appeal(db, list_name, source_id, true_rate, _build_column_rows(headers, features, exclusions))
    _store_letters(db, list_name, usable_features, outcomes, inputs)
    record = get_import_record(db, source_id)
    first_rejects = db.fetch_rows(
        t"select line, reason from clean.rejects where source_id = {source_id} order by line limit {MAX_REJECTS_SHOWN}"
    )
    drop_source(db, source_id)
    return AppealSummary(
        source=data_source.label,
        list_name=list_name,
        rows_read=record.rows_read,
        rows_loaded=record.rows_loaded,
        rows_rejected=record.rows_rejected,
        rows_skipped=record.rows_skipped,
        first_rejects=first_rejects,
        responders=totals.responder_count,
        without_amount=totals.missing_amount_count,
        mean_gift=totals.mean_gift,
        true_rate=true_rate,
        features=[feature.header for feature in usable_features],
        left_out={header: exclusions[header] for header in headers if header in exclusions},
        replaced=previous_source,
        suppressed=apply_staged_suppressions(run, flags, data_source.label),
        notes=run.pop_notes(),
    )


def _map_contact_headers(run: Run, headers: list[str], list_name: str) -> HeaderMapping:
    """Return the mapping of the id, contact and suppression columns. The list's configured headers take precedence."""
    overrides = run.settings.get_list_settings(list_name).columns
    mapping = []
    for column in load_known_columns().donor:
        configured_headers = [normalize_header(name) for name in ensure_list(overrides.get(column.name, []))]
        matches = [header for header in headers if normalize_header(header) in configured_headers]
        matches += [header for header in headers if matches_column(header, column) and header not in matches]
        if column.kind == "text":
            mapping += [(header, column) for header in matches[:1]]
        elif column.role == "suppression" and column.kind != "date":
            mapping += [(header, column) for header in matches]
    return mapping


def _map_outcome_headers(responded: str, amount: str) -> HeaderMapping:
    """Return the mapping of the outcome. If `responded` equals `amount`, any amount above zero is a response."""
    return [
        (responded, Column(name="responded", role="label", kind="label", above=0 if responded == amount else None)),
        (amount, Column(name="amount", role="label", kind="number")),
    ]


def _materialize_outcomes(db: Database, source_id: int, contacts: Relation, responded: str, amount: str) -> Relation:
    """Return a temporary table of each line's outcome, and reject the rows that cannot be used for training."""
    table = get_raw_table_name(source_id)
    cells = db.create_temp_view(
        "appeal_cells",
        t"select {LINE} as line, coalesce({responded:identifier}::varchar, '') as response_text, "
        t"coalesce({amount:identifier}::varchar, '') as amount_text from {table}",
    )
    outcomes = db.materialize(
        "appeal_outcomes",
        load_query("giving/appeal_outcomes"),
        cells=cells,
        contacts=contacts,
        source_id=source_id,
        header=responded,
        is_amount=responded == amount,
    )
    db.execute_script(load_query("giving/reject_appeal_rows"), outcomes=outcomes, source_id=source_id)
    drop_rejected_rows(db, table, source_id)
    check_reject_fraction(db, source_id)
    return outcomes


def _validate_totals(totals: _AppealTotals, responded: str, amount: str) -> None:
    if totals.responder_count in (0, totals.letter_count):
        raise AlmonerError(
            f'by its column "{responded}", {"everyone" if totals.responder_count else "no one"} responded. It needs a '
            "row for each person who was mailed, whether or not they gave."
        )
    if totals.missing_amount_count == totals.responder_count:
        raise AlmonerError(f'its column "{amount}" has no amount for anyone who responded. Check --amount.')


def _detect_leaking_features(
    db: Database, features: Sequence[AppealFeature], outcomes: Relation, inputs: Relation
) -> dict[str, str]:
    """Return the exclusion reason of each of `features` that leaks the outcome, by header."""

    def fetch_array(relation: Relation, column_name: str) -> Floats:
        table = db.fetch_arrow(
            t"select coalesce({relation}.{column_name:identifier}::float, 'nan') as value "
            t"from {outcomes} join {inputs} using (line) order by line"
        )
        return to_feature_arrays(table, ["value"])[0]

    responses, amounts = fetch_array(outcomes, "responded") > 0, fetch_array(outcomes, "amount")
    reasons = {}
    for feature in features:
        values = fetch_array(inputs, feature.column_name)
        if reason := detect_leakage(values, responses, amounts, is_number=feature.kind != "category"):
            reasons[feature.header] = reason
    return reasons


def _build_column_rows(
    headers: Sequence[str], features: Sequence[AppealFeature], exclusions: Mapping[str, str]
) -> list[Row]:
    """Return the rows of results.columns. `place` is a usable feature's 1-based index in results.letters.inputs."""
    rows: dict[str, Row] = {
        header: {"position": position, "header": header, "left_out": exclusions.get(header)}
        for position, header in enumerate(headers)
    }
    for feature in features:
        rows[feature.header] |= asdict(feature) | {"vocabulary": None}
    for index, feature in enumerate((feature for feature in features if feature.header not in exclusions), 1):
        rows[feature.header] |= {"place": index, "vocabulary": feature.vocabulary}
    return list(rows.values())


def _replace_appeal(
    db: Database, list_name: str, source_id: int, true_rate: float | None, column_rows: Sequence[Row]
) -> None:
    """Delete the list's previous appeal with its letters, and store the new appeal's description."""
    for table in map(Relation, ("results.appeals", "results.columns", "results.letters")):
        db.execute(t"delete from {table} where list_name = {list_name}")
    appeal = {"source_id": source_id, "true_rate": true_rate and float(true_rate)}
    db.insert_rows("results.appeals", [appeal], list_name=list_name)
    db.insert_rows("results.columns", column_rows, list_name=list_name)


def _store_letters(
    db: Database, list_name: str, features: Sequence[AppealFeature], outcomes: Relation, inputs: Relation
) -> None:
    values = [t"coalesce(inputs.{feature.column_name:identifier}, 'nan')" for feature in features]
    db.execute(
        t"insert into results.letters by name select {list_name} as list_name, outcomes.*, [{values}] as inputs "
        t"from {outcomes} as outcomes join {inputs} as inputs using (line)"
    )
