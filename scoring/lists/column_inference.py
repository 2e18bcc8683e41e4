"""Infers the columns of a table that does not have the known ones, such as a new population."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from scoring.errors import AlmonerError
from scoring.formatting import format_list
from scoring.lists.column import LABEL, Column
from scoring.lists.header_mapping import find_header, is_protected, is_weight, matches_column
from scoring.lists.known_columns import load_known_columns
from scoring.lists.value_parsing import count_distinct_cells, get_source_headers
from scoring.readers import limits
from scoring.readers.headers import is_unnamed, normalize_header, split_header_words
from scoring.storage import Run, load_query

# The column names that the views over a population or a list define themselves.
_RESERVED_NAMES = {
    *("source_id", "source_kind", "line", "list_name", "marks", "facts", "is_zip", "other_columns", "score", LABEL),
    *("is_opted_out", "is_deceased", "is_profiling_refused", "is_mailable", "is_address_bad"),
    *(column.name for column in load_known_columns().donor + load_known_columns().stand_in),
}
# The contact columns that a population may use as features.
_LOCATION_COLUMNS = ("city", "state")
DATE_WORDS = re.compile(r"(?<!\bto )\b(birth|gift)?date\b|\bdob\b")


class ColumnStatistics(Struct, frozen=True):
    """A row of lists/column_statistics.sql. Counts are of cells that are not blank."""

    header: str
    value_count: int
    number_count: int
    date_count: int
    distinct_count: int
    has_leading_zeros: bool
    is_integer: bool | None
    is_in_date_range: bool | None
    """True if every number could be a spreadsheet's serial date, such as 45658, or a compact date, such as 20250101."""
    value_range: float
    """The largest number minus the smallest, or 0 if there is none."""


def infer_population_columns(run: Run, source_id: int, label: str | None, above: float | None) -> list[Column]:
    """Return the columns of a new population, with the label last.

    A copy of the Adult census gets the known columns and their vocabulary. Any other table keeps its own columns.
    """
    headers = [header for header in get_source_headers(run.db, source_id) if not is_unnamed(header)]
    *adult_columns, label_column = load_known_columns().census
    label_header = _find_label_header(headers, label, label_column)
    headers.remove(label_header)
    matches = {header: column for column in adult_columns for header in headers if matches_column(header, column)}
    is_adult = above is None and len(matches) >= 0.75 * len(headers) and (label is None or len(matches) >= 8)
    columns = {header: replace(column, has_vocabulary=True) for header, column in matches.items() if is_adult}
    columns |= _infer_custom_columns(run, source_id, [header for header in headers if header not in columns])
    feature_count = sum(column.role == "feature" for column in columns.values())
    if not 0 < feature_count <= limits.MAX_FEATURES:
        raise AlmonerError(f"it has {feature_count} columns to learn from; it needs 1 to {limits.MAX_FEATURES}.")
    label_pattern = re.escape(normalize_header(label_header))
    if not is_adult:
        meaning = f'"{label_header}" is ' + ("yes." if above is None else f"over {above:,.10g}.")
        label_column = replace(label_column, names=label_pattern, above=above, meaning=meaning)
    elif not matches_column(label_header, label_column):
        label_column = replace(label_column, names=f"{label_column.names}|{label_pattern}")
    return [*{column.name: column for column in columns.values()}.values(), label_column]


def compute_column_statistics(run: Run, source_id: int, headers: Sequence[str]) -> list[ColumnStatistics]:
    """Return the statistics of `headers`, in order. This replaces the import's stored header mapping."""
    if not headers:
        return []
    mapping = [(header, Column(name=header, role="feature", kind="number")) for header in headers]
    count_distinct_cells(run, source_id, mapping)
    records = run.db.fetch_records(ColumnStatistics, load_query("lists/column_statistics"), source_id=source_id)
    return sorted(records, key=lambda statistics: headers.index(statistics.header))


def infer_column(statistics: ColumnStatistics) -> Column | None:
    """Return a number or category column, or None if the cells are empty, free text or ids."""
    header, value_count, distinct_count = statistics.header, statistics.value_count, statistics.distinct_count
    words = split_header_words(header)
    is_number = statistics.number_count >= 0.98 * value_count and not statistics.has_leading_zeros
    is_id = words[-1] in ("id", "serialno") and distinct_count > value_count / 2
    is_free_text = not is_number and distinct_count > min(limits.MAX_CATEGORIES, max(value_count / 2, 20))
    if not value_count or is_id or is_free_text:
        return None
    name = "_".join(words)
    return Column(
        name=f"census_{name}" if name in _RESERVED_NAMES else name,
        role="weight" if is_weight(header) else "feature",
        kind="number" if is_number else "category",
        is_protected=is_protected(header),
        names=re.escape(normalize_header(header)),
        meaning=f'The file\'s column "{header}".',
        words=" ".join(words),
    )


def _find_label_header(headers: list[str], label: str | None, default_label: Column) -> str:
    if label is not None:
        return find_header(label, headers)
    matches = [header for header in headers if matches_column(header, default_label)]
    if len(matches) != 1:
        problem = f"{format_list(matches)} could each be" if matches else "no column was recognized as"
        raise AlmonerError(
            f"{problem} the high-income label. Name the label column with --label, or, if this is a donor list, "
            "use `almoner import list`."
        )
    return matches[0]


def _infer_custom_columns(run: Run, source_id: int, headers: list[str]) -> dict[str, Column]:
    """Return a column for each of `headers` that is usable and holds no personal details, by header."""
    personal_columns = [
        column
        for column in load_known_columns().donor + load_known_columns().stand_in
        if column.name not in _LOCATION_COLUMNS and column.kind != "codes"
    ]
    headers = [
        header
        for header in headers
        if normalize_header(header) and not any(matches_column(header, column) for column in personal_columns)
    ]
    return {
        statistics.header: column
        for statistics in compute_column_statistics(run, source_id, headers)
        if (column := infer_column(statistics))
    }
