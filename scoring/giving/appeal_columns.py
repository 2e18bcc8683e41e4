"""Infers which columns of a past appeal can be model features."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from scoring.errors import AlmonerError
from scoring.lists.column import Kind
from scoring.lists.column_inference import DATE_WORDS, ColumnStatistics, compute_column_statistics, infer_column
from scoring.lists.header_mapping import is_protected, is_weight, matches_column
from scoring.lists.known_columns import load_known_columns
from scoring.readers import limits
from scoring.readers.headers import is_unnamed, normalize_header, split_header_words
from scoring.storage import Run, load_query

# The column names that the queries over an appeal define themselves.
_RESERVED_NAMES = {"line", "list_name", "rowid", "responded", "amount", "score", "census_score"}
# Both sets are compared with the last word of a header.
_CONTACT_WORDS = {"surname", "nickname", "salutation", "addressee", "address", "street", "zip", "postcode"}
_ID_WORDS = {"id", "no", "num", "number", "key", "ref", "code", "phone", "mobile", "tel", "telephone"}
_PERSON_NAME = re.compile("(first|last|middle|maiden|full|spouse|partner|household)name$")
_MAX_VOCABULARY_SIZE = 50
_MIN_CATEGORY_ROWS = 10


class AppealFeature(Struct, frozen=True):
    """A row of results.columns that describes a feature."""

    header: str
    column_name: str
    kind: Kind
    vocabulary: list[str] | None = None


def infer_appeal_features(
    run: Run, source_id: int, headers: Sequence[str], id_headers: Collection[str]
) -> tuple[list[AppealFeature], dict[str, str]]:
    """Return the features among `headers`, and the exclusion reason of every other header."""
    exclusions = {
        header: reason
        for header in headers
        if (reason := "an id" if header in id_headers else _get_header_exclusion_reason(header))
    }
    features: dict[str, AppealFeature] = {}
    normalized_headers = [normalize_header(header) for header in headers]
    for statistics in compute_column_statistics(run, source_id, [name for name in headers if name not in exclusions]):
        header, feature = statistics.header, _infer_feature(run, source_id, statistics)
        if isinstance(feature, str):
            exclusions[header] = feature
        elif feature.column_name in features or normalize_header(header) in normalized_headers[: headers.index(header)]:
            exclusions[header] = "a second column of that name"
        else:
            features[feature.column_name] = feature
    if len(features) > limits.MAX_FEATURES:
        raise AlmonerError(
            f"it has {len(features)} columns to learn from; the limit is {limits.MAX_FEATURES}. Export fewer."
        )
    return list(features.values()), exclusions


def _get_header_exclusion_reason(header: str) -> str | None:
    """Return the reason for which `header` is excluded whatever its cells hold, or None."""
    roles = {
        column.role
        for column in load_known_columns().donor
        if column.kind != "codes" and matches_column(header, column)
    }
    if is_protected(header):
        return "protected"
    if is_unnamed(header) or not normalize_header(header) or "id" in roles:
        return "an id"
    if "suppression" in roles:
        return "an opt-out"
    if roles or _ends_with_word(header, _CONTACT_WORDS) or _PERSON_NAME.search(normalize_header(header)):
        return "a name or an address"
    return "a survey weight" if is_weight(header) else None


def _infer_feature(run: Run, source_id: int, statistics: ColumnStatistics) -> AppealFeature | str:
    """Return the feature that the column gives, or the reason for which it is excluded."""
    header, value_count, distinct_count = statistics.header, statistics.value_count, statistics.distinct_count
    words = split_header_words(header)
    is_serial_number = (
        statistics.is_integer and distinct_count == value_count > 20 and statistics.value_range < 10 * value_count
    )
    is_numeric_date = (
        statistics.is_in_date_range
        and statistics.number_count >= 0.95 * value_count
        and DATE_WORDS.search(" ".join(words))
    )
    is_named_id = distinct_count > max(value_count / 2, 20) and _ends_with_word(header, _ID_WORDS)
    if (is_serial_number and not is_numeric_date) or is_named_id:
        return "an id"
    name = "_".join(words)
    if is_numeric_date or (value_count and statistics.date_count >= 0.95 * value_count):
        birth_date_columns = (column for column in load_known_columns().stand_in if column.kind == "birth_date")
        if any(matches_column(header, column) for column in birth_date_columns):
            return AppealFeature(header, f"age_by_{name}", "birth_date")
        return AppealFeature(header, f"days_since_{name}", "date")
    if (column := infer_column(statistics)) is None:
        return "free text or an id" if value_count else "empty"
    name = f"own_{name}" if name in _RESERVED_NAMES else name
    if column.kind != "category":
        return AppealFeature(header, name, column.kind)
    vocabulary = run.db.fetch_column(
        load_query("giving/common_values"),
        source_id=source_id,
        header=header,
        min_row_count=_MIN_CATEGORY_ROWS,
        max_value_count=_MAX_VOCABULARY_SIZE,
    )
    if not vocabulary:
        return "no value is common enough to learn from"
    return AppealFeature(header, name, "category", sorted(vocabulary))


def _ends_with_word(header: str, words: set[str]) -> bool:
    return not words.isdisjoint(split_header_words(header)[-1:])
