"""Detecting the separator and the header of a text file from its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from statistics import median_low

from scoring.readers import limits
from scoring.readers.group_headers import join_group_headers
from scoring.readers.header_rules import HeaderRules
from scoring.readers.layout import SAMPLE_ROWS, Layout, find_layout, require_table
from scoring.readers.space_separated import OUTPUT_SEPARATOR, SpacedTable, detect_spaced_table

SEPARATORS = ",\t;|"
HEAD_BYTES = 2**20
_SEPARATOR_PATTERNS = [*(re.compile(re.escape(separator)) for separator in SEPARATORS), re.compile(" {2,}")]
_LEADING_NUMBER = re.compile(r"\s*(?!20[0-4]\d\b)\d+[\s,;|]")
"""An id or a house number, but not a year."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    layout: Layout
    lines_above: int
    """The number of lines before the first data row."""
    high_cardinality_headers: frozenset[str] = frozenset()
    """The columns whose sampled cells mostly differ."""
    spaced_table: SpacedTable | None = None

    def read_body(self, blocks: Iterator[bytes]) -> Iterable[bytes]:
        """Yield the delimited text below the header, which must be within the first block."""
        body = _skip_lines(blocks, self.lines_above)
        return self.spaced_table.convert_blocks(body, self.lines_above + 1) if self.spaced_table else body


def detect_dialect(head: bytes, rules: HeaderRules) -> Dialect:
    """Return the dialect that makes the best table of `head`, which is whole lines of UTF-8."""
    raw_lines = head.split(b"\n", 5 * SAMPLE_ROWS)[:-1]
    for number, raw_line in enumerate(raw_lines, start=1):
        if len(raw_line) > limits.MAX_LINE_BYTES:
            raise limits.build_length_error(f"line {number:,}")
    lines = [raw_line.decode() for raw_line in raw_lines]
    declaration = re.fullmatch(r'(?i)"?sep=([\t!#-~])"?\W*', lines[0]) if lines else None
    rules = _exclude_unsplit_rows(lines, rules)
    candidates = [
        _sample_dialect(lines, separator, rules) for separator in (declaration[1] if declaration else SEPARATORS)
    ]
    best_dialect = max(filter(None, candidates), key=lambda dialect: dialect.layout.score, default=None)
    if best_dialect and not declaration and (table := detect_spaced_table(lines, rules, best_dialect.layout)):
        return Dialect(OUTPUT_SEPARATOR, require_table(table.layout), table.layout.first_row, spaced_table=table)
    layout = require_table(best_dialect.layout if best_dialect else None)
    assert best_dialect is not None
    return replace(best_dialect, layout=join_group_headers(layout, rules, {}))


def _exclude_unsplit_rows(lines: list[str], rules: HeaderRules) -> HeaderRules:
    """Return `rules` with an `is_known` that is False for a cell that reads as a row of `lines`.

    With the wrong separator, a row is one cell, which matches a header pattern if it contains a word such as Deceased.
    """
    sample = [line for line in lines[:SAMPLE_ROWS] if line.strip()] or [""]
    median_counts = {
        pattern: median_low(len(pattern.findall(line)) for line in sample) for pattern in _SEPARATOR_PATTERNS
    }

    def is_known(cell: str) -> bool:
        return (
            rules.is_known(cell)
            and not _LEADING_NUMBER.match(cell)
            and not any(
                0 < min(count, 2) <= len(pattern.findall(cell.strip())) for pattern, count in median_counts.items()
            )
        )

    return replace(rules, is_known=is_known)


def _sample_dialect(lines: list[str], separator: str, rules: HeaderRules) -> Dialect | None:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        numbered_rows = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
    except csv.Error:
        raise limits.build_length_error("a cell near the top has an unclosed quotation mark or") from None
    rows = [row for row, _ in numbered_rows]
    if not (layout := find_layout(rows, rules)):
        return None
    columns = zip(layout.headers, zip_longest(*rows), strict=False)
    high_cardinality_headers = frozenset(header for header, cells in columns if len(set(cells)) > len(cells) / 2)
    lines_above = numbered_rows[layout.first_row - 1][1] if layout.first_row else 0
    return Dialect(separator, layout, lines_above, high_cardinality_headers)


def _skip_lines(blocks: Iterator[bytes], line_count: int) -> Iterator[bytes]:
    if first_block := next(blocks).split(b"\n", line_count)[-1]:
        yield first_block
    yield from blocks
