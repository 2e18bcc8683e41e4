"""Removing rejected rows, and rows that are not data, from a loaded table."""

import re
from string.templatelib import Template

from scoring.readers.header_rules import HeaderPredicate
from scoring.readers.headers import LINE, is_unnamed, strip_copy_suffix
from scoring.readers.loading import LoadResult, get_table_headers
from scoring.storage import Database, Relation, join_sql

TOTALS_LABEL = re.compile(r"(?i)(grand |sub ?)?totals?( for .*|:.*| \(.*\))?")
"""The first non-empty cell of a totals row. DuckDB uses the pattern too, so it must be valid RE2."""
_SENTENCE = r"^\S+ \S+ \S|: |^\(.* .*\)$"


def reject_rows(db: Database, table: Relation, source_id: int, result: LoadResult, is_name: HeaderPredicate) -> None:
    """Call `drop_bad_rows`, and store the rejected rows in raw.rejects."""
    drop_bad_rows(db, table, result, is_name)
    if result.rejected_rows:
        rejects = [
            {"line": line, "reason": reason, "cells": row} for line, (reason, row) in result.rejected_rows.items()
        ]
        db.insert_rows("raw.rejects", rejects, source_id=source_id)


def drop_bad_rows(db: Database, table: Relation, result: LoadResult, is_name: HeaderPredicate) -> None:
    """Delete the rejected rows and the non-data rows. `result` counts the latter as skipped, not as rejected."""
    skipped_lines = set(db.fetch_column(_build_non_data_query(table, get_table_headers(db, table), is_name)))
    result.rows_skipped += len(skipped_lines)
    result.rejected_rows = {line: row for line, row in result.rejected_rows.items() if line not in skipped_lines}
    if lines := [*skipped_lines, *result.rejected_rows]:
        db.execute(t"delete from {table} where {LINE} in (select unnest($lines))", lines=lines)


def _build_non_data_query(table: Relation, headers: list[str], is_name: HeaderPredicate) -> Template:
    """Return a query for the lines of empty rows, repeated headers, totals and footnotes."""
    cells = [t"nullif(trim({header:identifier}), '')" for header in headers]
    first_cell = t"coalesce({cells})"
    named_headers = [header for header in headers if not is_unnamed(header)] or headers
    conditions = [
        t"{first_cell} is null",
        t"{join_sql(' and ', map(_build_header_test, named_headers))}",
        t"regexp_full_match({first_cell}, {TOTALS_LABEL.pattern}) and list_count([{cells}]) < {len(cells)}",
    ]
    # A row can have nothing but a name, but no id or number is a sentence.
    if len(cells) > 2 and not is_name(headers[0]):
        conditions.append(t"regexp_matches({cells[0]}, {_SENTENCE}) and coalesce({cells[1:]}) is null")
    # Each condition implies one of these, which read two columns where the conditions read them all.
    prefilters = [
        t"contains({named_headers[0]:identifier}, {named_headers[0].split()[0]})",
        *(t"contains({headers[0]:identifier}, {fragment})" for fragment in ("otal", "OTAL")),
        *(t"coalesce({header:identifier}, '') not between '!' and '~'" for header in headers[:2]),
    ]
    return (
        t"with candidates as materialized (from {table} where {join_sql(' or ', prefilters)}) "
        t"select {LINE} from candidates where {join_sql(' or ', conditions)}"
    )


def _build_header_test(header: str) -> Template:
    """Return a condition that the column's cell repeats its header, as it was before `deduplicate_headers`."""
    return rt"trim(regexp_replace({header:identifier}, '[\s\pZ]+', ' ', 'g')) = {strip_copy_suffix(header)}"
