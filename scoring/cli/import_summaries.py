"""Terminal output of list, census, suppression and appeal imports."""

import shlex
from collections.abc import Iterator

from scoring.formatting import format_count_noun, format_list
lazy from scoring.giving.appeal_responses import AppealSummary
lazy from scoring.identity.suppressions import SuppressionSummary
lazy from scoring.lists.import_summary import ImportSummary
lazy from scoring.storage import Row

_HIGH_RESPONSE_RATE = 0.2
_MAX_LINE_NUMBERS = 10
_UNPARSED_STATUS_LABELS = {
    "unmapped": "not recognized, so treated as missing",
    "out of range": "out of range, so treated as missing",
    "unclear": "unclear, so not mailed",
}


def format_import_summary(summary: ImportSummary, *, with_columns: bool = True) -> Iterator[str]:
    destinations = {
        "list": f"the list {summary.list_name}",
        "census": "the population",
        "held_out": "the held-out rows",
    }
    if summary.is_unchanged:
        yield f"{summary.source} is identical to the last import into {destinations[summary.kind]}. Nothing changed."
        return
    yield (
        f"{summary.source}: {summary.rows_loaded:,} loaded into {destinations[summary.kind]}, "
        f"{summary.rows_rejected:,} rejected and {summary.rows_skipped:,} skipped as not data, "
        f"of {summary.rows_read:,} rows read."
    )
    yield from summary.notes
    width = max(len(header) for header, _ in summary.columns)
    for header, name in summary.columns if with_columns else []:
        usable_fraction = summary.coverage.get(name, 1)
        note = "" if usable_fraction == 1 else f" ({min(usable_fraction, 0.999):.1%} usable)"
        yield f"  {header:<{width}}  ->  {name}{' (protected)' if name in summary.protected else note}"
    if summary.unused and with_columns:
        yield f"Unmapped columns: {format_list(summary.unused)}."
    for header, name in summary.near_misses.items():
        yield f'Is "{header}" {name}? If so, set {name} = "{header}" under [lists.{summary.list_name}.columns].'
    for row in summary.unread:
        examples = ", ".join(f'"{text[:40]}"' for text in row["examples"])
        yield f"{row['header']}: {row['people']:,} {_UNPARSED_STATUS_LABELS[row['status']]}. Most frequent: {examples}."
    if any(row["status"] == "unmapped" for row in summary.unread):
        yield "All are in clean.unread_values. To map a category, add it under [values] in almoner.toml."
    if missing_id_count := summary.ids.get("missing"):
        yield f"Without an id: {missing_id_count:,}. Each was given one, starting auto-, derived from their details."
    if shared_id_count := summary.ids.get("shared"):
        yield f"Sharing an id with someone of another name: {shared_id_count:,}. Each was given a suffix starting ~."
    if summary.doubtful_postal_codes:
        yield f"Postal codes too short for a ZIP: {summary.doubtful_postal_codes:,}. See clean.doubtful_postal_codes."
    yield from format_rejected_rows(summary.first_rejects, summary.rows_rejected)


def format_rejected_rows(first_rejects: list[Row], rejected_count: int) -> Iterator[str]:
    for row in first_rejects:
        yield f"Rejected line {row['line']:,}: {row['reason']}."
    if rejected_count > len(first_rejects):
        yield "The other rejected rows are in clean.rejects."


def format_suppression_summary(summary: SuppressionSummary) -> Iterator[str]:
    applied = format_count_noun(summary.applied, "row")
    yield f"{summary.source}: {applied} applied. Newly suppressed: {summary.donors_added:,}."
    yield from summary.notes
    if summary.willing:
        yield f"Rows skipped because they are not marked as opt-outs: {summary.willing:,}."
    if summary.unmatched:
        lines = ", ".join(map(str, summary.unmatched[:_MAX_LINE_NUMBERS]))
        yield (
            f"Unmatched rows, stored for later imports: {len(summary.unmatched):,}. "
            f"Lines to check{' first' * (len(summary.unmatched) > _MAX_LINE_NUMBERS)}: {lines}."
        )
    for row in summary.unusable:
        yield f"Check line {row['line']:,}: {row['reason']}."


def format_appeal_summary(summary: AppealSummary) -> Iterator[str]:
    yield (
        f"{summary.source}: {summary.rows_loaded:,} loaded as the past appeal of {summary.list_name}, "
        f"{summary.rows_rejected:,} rejected and {summary.rows_skipped:,} skipped as not data, of "
        f"{summary.rows_read:,} rows read." + (f" It replaces {summary.replaced}." if summary.replaced else "")
    )
    yield from summary.notes
    rate = summary.responders / summary.rows_loaded
    corrected = f", corrected to {summary.true_rate:.2%}" if summary.true_rate else ""
    yield f"Responded: {summary.responders:,} ({rate:.2%}{corrected}), with a mean gift of {summary.mean_gift:,.2f}."
    if rate >= _HIGH_RESPONSE_RATE and not summary.true_rate:
        yield "That is a high rate. If the file leaves out some who did not give, import it again with --true-rate."
    if summary.without_amount:
        yield f"Responders with no amount: {summary.without_amount:,}. They count toward response, but not gift size."
    if summary.suppressed:
        yield f"Donors newly suppressed, by a death or an opt-out in this file: {summary.suppressed:,}."
    yield f"Feature columns: {format_list(summary.features)}."
    for reason in dict.fromkeys(summary.left_out.values()):
        headers = (header for header, header_reason in summary.left_out.items() if header_reason == reason)
        yield f"Left out ({reason}): {format_list(headers)}."
    if any("gives away" in reason for reason in summary.left_out.values()):
        yield "If such a column really was known before the appeal, keep it with --trust."
    for row in summary.first_rejects:
        yield f"Rejected line {row['line']:,}: {row['reason']}."
    yield f"Next: {format_score_command(summary.list_name)}, on a list that has current values in these columns."


def format_score_command(list_name: str) -> str:
    return "`almoner score`" if list_name == "main" else f"`almoner score --list {shlex.quote(list_name)}`"
