"""Imports a gift export into a list's ledger. Only ids, dates, amounts and codes are stored."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache

import msgspec

from scoring.compact_repr import add_compact_repr
from scoring.errors import AlmonerError, prefix_errors, validate_name
from scoring.giving.gift_columns import is_gift_header
from scoring.giving.gift_parsing import ParsedGifts, parse_gifts
from scoring.giving.ledger import LedgerMerge, merge_gifts
from scoring.identity.suppressions import apply_staged_suppressions
from scoring.lists.import_summary import MAX_REJECTS_SHOWN, get_import_record
from scoring.lists.sources import check_reject_fraction, delete_parsed_values, load_source
from scoring.lists.staging import build_contacts_query, get_raw_table_name
from scoring.readers.data_source import DataSource
from scoring.readers.headers import normalize_header
from scoring.release import VERSION
from scoring.storage import Database, Relation, Row, Run, compute_fingerprint, load_query
from scoring.storage.compaction import ERASED_REASON

_MAX_UNKNOWN_TYPES_SHOWN = 5


@add_compact_repr
@dataclass(frozen=True)
class GiftSummary:
    source: str
    list_name: str
    has_list: bool
    columns: dict[str, str]
    """The header of each mapped column, by column name."""
    rows_read: int
    rows_loaded: int
    """Rows that are gifts, parts of split gifts or refunds, including those already in the ledger."""
    rows_rejected: int
    skipped: dict[str, int]
    """Row counts by skip reason."""
    first_rejects: list[Row]
    unknown_types: dict[str, int]
    """Row counts of the most frequent unrecognized gift types, which were counted as money."""
    converted: int
    """Gifts and refunds whose currency has an exchange rate other than 1."""
    gifts_added: int
    gifts_changed: int
    splits: int
    future: int
    """Rows dated after today."""
    gifts_held: int
    """This field and the next five describe all of the list's gifts, not only this file's."""
    amount_held: float
    unmatched: int
    refunds_applied: int
    refunds_unmatched: int
    unmatched_by_zeros: int = 0
    """Unmatched gifts whose donor id differs from a donor's only in format, as 42 does from 00042."""
    suppressed: int = 0
    """Donors newly suppressed by this file's flags or bequests."""
    is_unchanged: bool = False
    notes: list[str] = field(default_factory=list)
    """Notices of input that was not read, such as a workbook's other sheets."""

    @property
    def rows_skipped(self) -> int:
        return sum(self.skipped.values())


class _GiftImportRecord(msgspec.Struct, frozen=True):
    """A row of giving.imports: the list's latest gift import."""

    reading_key: str | None
    summary: str
    """A GiftSummary as JSON."""


def import_gifts(run: Run, data_source: DataSource, list_name: str, *, replace_existing: bool = False) -> GiftSummary:
    """Insert the gifts that are not in the list's ledger, and update those that have changed."""
    validate_name(list_name, "A list's name")
    db, settings = run.db, run.settings
    overrides = settings.get_list_settings(list_name).gift_columns
    id_header = db.fetch_value(load_query("giving/list_id_header"), list_name=list_name)
    parse_key = compute_fingerprint(
        VERSION, data_source.digest, overrides, id_header, settings.gift_words, settings.locale, settings.exchange_rates
    )
    previous_id_header = ""
    if previous := db.fetch_record(_GiftImportRecord, "from giving.imports where list_name = $name", name=list_name):
        previous_summary = msgspec.json.decode(previous.summary, type=GiftSummary)
        if data_source.digest and parse_key == previous.reading_key and not replace_existing:
            return replace(previous_summary, source=data_source.label, is_unchanged=True)
        previous_id_header = normalize_header(previous_summary.columns.get("gift_id", ""))

    with prefix_errors(data_source.label):
        is_known_header = cache(lambda cell: is_gift_header(cell, overrides))
        source_id = load_source(run, data_source, "gifts", list_name, is_known_header)
        run.progress("Reading gifts", None)
        gifts = parse_gifts(run, source_id, list_name, id_header)
        if replace_existing:
            db.execute("delete from giving.ledger where list_name = $name", name=list_name)
        rates_json = msgspec.json.encode(settings.exchange_rates).decode()
        exchange_rates = db.materialize("exchange_rates", load_query("giving/exchange_rates"), rates=rates_json)
        _reject_rows(db, source_id, list_name, gifts.rows, exchange_rates)
        # A day without gifts gives a file without rows, which is an error only if it is to replace the ledger.
        reject_count = t"select count(*) from raw.rejects where source_id = {source_id} and reason != {ERASED_REASON}"
        if replace_existing or db.fetch_value(reject_count):
            _check_gift_reject_fraction(db, source_id)
    run.progress("Storing gifts", None)
    merge = merge_gifts(
        db,
        list_name,
        gifts.rows,
        exchange_rates,
        amounts_are_parts=normalize_header(gifts.headers["amount"]) == "amount",
        # Gift ids under a different header than in the previous import may come from another numbering.
        ids_are_comparable=previous_id_header in ("", normalize_header(gifts.headers.get("gift_id", ""))),
    )
    summary = _summarize_gifts(run, source_id, list_name, gifts, merge, exchange_rates, has_list=id_header is not None)
    suppressed_count = _suppress_flagged_donors(run, source_id, list_name, gifts.rows, data_source.label)
    summary = replace(summary, suppressed=suppressed_count, notes=run.pop_notes())

    # The rejects remain until the list's next gift import, but without their cells, which can identify people.
    delete_parsed_values(db, source_id)
    db.execute_script(load_query("giving/finish_gift_import"), source_id=source_id, list_name=list_name)
    db.drop_temp_tables(gifts.rows, *merge.intermediate_tables)
    db.execute(t"drop table {get_raw_table_name(source_id)}")
    record = {"list_name": list_name, "source_id": source_id, "reading_key": parse_key, "summary": summary}
    db.insert_rows("giving.imports", [record], imported_date=run.today)
    return summary


def _reject_rows(db: Database, source_id: int, list_name: str, gift_rows: Relation, exchange_rates: Relation) -> None:
    """Record as rejects the `gift_rows` that cannot be parsed, or whose currency has no exchange rate."""
    db.execute(
        load_query("giving/reject_foreign_gifts"),
        gift_rows=gift_rows,
        exchange_rates=exchange_rates,
        list_name=list_name,
    )
    db.execute(
        t"insert into raw.rejects by name select {source_id} as source_id, line, reject_reason as reason "
        t"from {gift_rows} where reject_reason is not null"
    )


def _check_gift_reject_fraction(db: Database, source_id: int) -> None:
    """Call check_reject_fraction, and mark the reject reason in its error as private, because it quotes cells."""
    try:
        check_reject_fraction(db, source_id)
    except AlmonerError as error:
        first_reason = "select reason from clean.rejects where source_id = $id order by line limit 1"
        raise AlmonerError(str(error), private=db.fetch_column(first_reason, id=source_id)) from error


def _suppress_flagged_donors(run: Run, source_id: int, list_name: str, gift_rows: Relation, source: str) -> int:
    """Apply the export's suppression flags and bequests. Return the number of donors newly suppressed."""
    contacts = run.db.create_temp_view("gift_contacts", build_contacts_query(run.db, source_id))
    query = load_query("giving/gift_suppression_flags")
    flags = run.db.materialize("suppression_flags", query, contacts=contacts, gift_rows=gift_rows, list_name=list_name)
    run.db.execute(t"drop view {contacts}")
    return apply_staged_suppressions(run, flags, source)


def _summarize_gifts(
    run: Run,
    source_id: int,
    list_name: str,
    gifts: ParsedGifts,
    merge: LedgerMerge,
    exchange_rates: Relation,
    *,
    has_list: bool,
) -> GiftSummary:
    db, record = run.db, get_import_record(run.db, source_id)
    counts = db.fetch_row(
        load_query("giving/gift_counts"),
        incoming_gifts=merge.incoming_gifts,
        inserted_gifts=merge.inserted_gifts,
        updated_gifts=merge.updated_gifts,
        refund_matches=merge.refund_matches,
        exchange_rates=exchange_rates,
        list_name=list_name,
        today=run.today,
    )
    if has_list and counts["unmatched"]:
        counts["unmatched_by_zeros"] = db.fetch_value(
            load_query("giving/count_zero_padding_mismatches"), list_name=list_name
        )
    kind_counts = t"select (kind, count(*)) from {gifts.rows} where reject_reason is null group by kind"
    skip_counts = Counter(dict(db.fetch_column(kind_counts)))
    skip_counts["repeat"] = skip_counts.pop("received", 0) + skip_counts.pop("refund", 0) - counts["rows_loaded"]
    skip_counts["not data"] = record.rows_skipped
    unknown_types = db.fetch_column(
        load_query("giving/unknown_gift_types"),
        descriptor_meanings=gifts.descriptor_meanings,
        max_count=_MAX_UNKNOWN_TYPES_SHOWN,
    )
    return GiftSummary(
        source=record.source,
        list_name=list_name,
        has_list=has_list,
        columns=gifts.headers,
        rows_read=record.rows_read,
        rows_rejected=record.rows_rejected,
        skipped=dict(sorted((+skip_counts).items())),
        first_rejects=db.fetch_rows(
            t"select line, reason from raw.rejects where source_id = {source_id} "
            t"order by line limit {MAX_REJECTS_SHOWN}"
        ),
        unknown_types=dict(unknown_types),
        **counts,
    )
