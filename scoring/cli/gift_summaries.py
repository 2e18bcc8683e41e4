"""Terminal output of a gift import."""

from collections.abc import Iterator

from scoring.cli.import_summaries import format_rejected_rows
from scoring.formatting import format_count_noun, format_list
lazy from scoring.giving.gift_import import GiftSummary

_SKIP_REASON_LABELS = {
    "failed": "failed or cancelled",
    "in kind": "in kind, or unsold stock",
    "left out": "left out by [gift_words]",
    "not data": "titles, totals and empty rows",
    "pledge": "pledges",
    "repeat": "repeats of a gift id and its amount",
    "schedule": "recurring gifts' schedules (their payments count)",
    "soft credit": "soft credits",
    "split total": "totals of split gifts (their parts count)",
    "test": "tests",
    "zero": "with an amount of 0",
}


def format_gift_summary(summary: GiftSummary, *, with_columns: bool = True) -> Iterator[str]:
    if summary.is_unchanged:
        yield f"{summary.source} is identical to the last gift import of {summary.list_name}. Nothing changed."
        return
    yield (
        f"{summary.source}: {summary.rows_loaded:,} loaded into the gifts of {summary.list_name}, "
        f"{summary.rows_rejected:,} rejected and {summary.rows_skipped:,} skipped, of {summary.rows_read:,} rows read."
    )
    yield from summary.notes
    width = max(map(len, summary.columns.values()))
    for name, header in summary.columns.items() if with_columns else []:
        yield f"  {header:<{width}}  ->  {name}"
    for skip_reason, row_count in summary.skipped.items():
        yield f"Skipped, {_SKIP_REASON_LABELS.get(skip_reason, skip_reason)}: {row_count:,}."
    yield from format_rejected_rows(summary.first_rejects, summary.rows_rejected)
    yield from _format_adjustments(summary)
    yield (
        f"{format_count_noun(summary.gifts_added, 'new gift')}, and {summary.gifts_changed:,} changed. "
        f"{summary.list_name} now has {format_count_noun(summary.gifts_held, 'gift')}, "
        f"of {summary.amount_held:,.2f} in all."
    )
    if not summary.has_list:
        yield f'There is no list called "{summary.list_name}" yet. The gifts are stored until it is imported.'
    elif summary.unmatched:
        advice = f' Is "{summary.columns["donor_id"]}" the id that the list uses?'
        is_mostly_unmatched = 2 * (summary.unmatched - summary.unmatched_by_zeros) > summary.gifts_held
        message = f"Gifts stored without a matching donor on the list: {summary.unmatched:,}."
        yield message + advice if is_mostly_unmatched else message
    if summary.unmatched_by_zeros:
        yield (
            f"Of those, {summary.unmatched_by_zeros:,} would match but for leading zeros or letter case. A spreadsheet "
            "drops zeros: export the file again, and import it unopened with --replace."
        )


def _format_adjustments(summary: GiftSummary) -> Iterator[str]:
    if summary.unknown_types:
        types = format_list(f'"{gift_type}" ({row_count:,})' for gift_type, row_count in summary.unknown_types.items())
        yield (
            f"Unknown gift types, counted as money received: {types}. Under [gift_words] in almoner.toml, "
            'set each to "received" or "left out".'
        )
    for label, count in (
        ("Split gifts, each merged into one gift", summary.splits),
        ("Converted by [exchange_rates]", summary.converted),
        ("Donors newly suppressed, by a death, an opt-out or a bequest in this file", summary.suppressed),
        ("Dated after today", summary.future),
        ("Refunds deducted from their gifts", summary.refunds_applied),
        ("Refunds that match no gift by id or amount, and were not deducted", summary.refunds_unmatched),
    ):
        if count:
            yield f"{label}: {count:,}."
