"""Expands the placeholders by which a view or macro refers to a data file.

The data becomes SQL constants when the view is installed, so no query joins to it and any DuckDB client can read the
view. A placeholder is `$name`, or `$name(column)` if it is an expression of a column.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal

import msgspec

from scoring.storage.data_files import read_data_files
from scoring.storage.statements import Sql, join_sql, render_sql
from scoring.storage.word_lists import WordList, load_word_lists

_PLACEHOLDER = re.compile(r"\$(?P<name>[a-z]\w*)(?:\((?P<column>[\w.]+)\))?")
# Represents the placeholder's column in an expansion. SQL text cannot contain it.
_COLUMN = Sql("\0")


class SuppressionReason(msgspec.Struct, forbid_unknown_fields=True):
    """An entry of suppression_reasons.toml, which documents the fields."""

    reason: str
    step: str
    meaning: str
    blocks: Literal["contact", "profiling"]
    is_permanent: bool


def expand_placeholders(sql: str) -> str:
    """Return `sql` with its placeholders replaced. An unknown name is left for DuckDB to reject."""

    def expand_match(match: re.Match[str]) -> str:
        return _build_expansions().get(match["name"], match[0]).replace(_COLUMN, match["column"] or "")

    return _PLACEHOLDER.sub(expand_match, sql)


@cache
def _build_expansions() -> dict[str, str]:
    return _build_reason_expansions() | _build_word_list_expansions()


def _build_word_list_expansions() -> dict[str, str]:
    expansions: dict[str, str] = {}
    records = []
    for file_name, word_lists in load_word_lists().items():
        for name, word_list in word_lists.items():
            expansions[name] = _format_word_list(word_list)
            records.append(
                {
                    "word_list": name,
                    "kind": word_list.kind,
                    "description": word_list.description,
                    "source": word_list.source,
                    "file_name": file_name,
                    "entries": word_list.list_entries(),
                }
            )
    # One JSON constant, because DuckDB deserializes every view each time it opens the database.
    return expansions | {"word_lists": render_sql(t"{msgspec.json.encode(records).decode()}")}


def _format_word_list(word_list: WordList) -> Sql:
    """Return the operands of `in` for words, one regular expression for patterns, and otherwise a lookup.

    A lookup is null if no entry matches the column. With `match_all`, it joins the matching values by spaces.
    """
    if word_list.words:
        return render_sql(t"{word_list.words}")
    if word_list.patterns:
        return render_sql(t"{_join_patterns(word_list.patterns)}")
    if word_list.replacements:
        branches = [t"when {word} then {value}" for word, value in word_list.replacements.items()]
        return render_sql(t"case {_COLUMN} {join_sql(' ', branches)} end")
    branches = [
        t"when regexp_matches({_COLUMN}, {_join_patterns(patterns)}) then {value}"
        for value, *patterns in word_list.rules
    ]
    if word_list.match_all:
        cases = [t"case {branch} end" for branch in branches]
        return render_sql(t"nullif(concat_ws(' ', {cases}), '')")
    return render_sql(t"case {join_sql(' ', branches)} end")


def _join_patterns(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _build_reason_expansions() -> dict[str, str]:
    content = read_data_files()["suppression_reasons.toml"]
    reasons = msgspec.toml.decode(content, type=dict[str, list[SuppressionReason]])["reasons"]
    permanent_codes = sorted(entry.reason for entry in reasons if entry.is_permanent)
    # Several times faster than an ordered string_agg.
    aggregates = [t"if(bool_or({_COLUMN} = {code}), {code}, null)" for code in permanent_codes]
    steps = join_sql(" ", (t"when {_format_contains([entry.reason])} then {entry.step}" for entry in reasons))
    return {
        "suppression_reasons": _format_relation(
            ["position", *SuppressionReason.__struct_fields__],
            [(position, *msgspec.structs.astuple(entry)) for position, entry in enumerate(reasons, 1)],
        ),
        "suppression_reason_count": str(len(reasons)),
        "blocks_contact": _format_contains(entry.reason for entry in reasons if entry.blocks == "contact"),
        "blocks_profiling": _format_contains(entry.reason for entry in reasons if entry.blocks == "profiling"),
        "has_permanent_reason": _format_contains(permanent_codes),
        "has_temporary_reason": _format_contains(entry.reason for entry in reasons if not entry.is_permanent),
        "first_suppression_step": render_sql(t"case {steps} end"),
        "aggregate_permanent_reasons": render_sql(t"concat_ws(' ', {aggregates})"),
    }


def _format_contains(codes: Iterable[str]) -> Sql:
    """Return a condition that is true if the column contains any of `codes`."""
    condition = join_sql(" or ", (t"contains({_COLUMN}, {code})" for code in codes))
    return render_sql(t"({condition or False})")


def _format_relation(column_names: Sequence[str], rows: Iterable[Sequence[str | int | None]]) -> Sql:
    values = [t"({row})" for row in rows]
    return render_sql(t"(values {values}) as entries ({column_names:identifier})")
