"""Converting a table that is separated by spaces to delimited text, line for line."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from scoring.errors import AlmonerError
from scoring.readers.header_rules import HeaderRules
from scoring.readers.headers import deduplicate_headers
from scoring.readers.layout import SAMPLE_ROWS, Layout, find_layout

OUTPUT_SEPARATOR = "\t"
_PHRASE = re.compile(r"[^ ]+(?: [^ ]+)*")
"""Words with single spaces between them."""
_WORD = re.compile(r'"((?:[^"]|"")*+)"(?![^ ])|([^ ]+)')
_HORIZONTAL_RULE = re.compile(r"[-=+_ ]*")
_ROW_COUNT = re.compile(r"(?i)\(?\d[\d,]* (rows?|records?)\b[a-z ]*[.)]?")
_FOOTER = re.compile(rf"[^\d ]+(?: {_PHRASE.pattern})?")
"""A sentence. A line that starts with an id is data."""
_MAX_HEADER_WORDS = 8
_ADVICE = "Export it as CSV, or separate its columns by tabs."

type Span = tuple[int, int]
type Splitter = Callable[[str], list[str]]
"""Returns a line's cells, or none if the line does not fit the columns."""


@dataclass(frozen=True)
class SpacedTable:
    layout: Layout
    split_line: Splitter

    def count_fitting_lines(self, lines: list[str]) -> int:
        return sum(len(self.split_line(line)) == len(self.layout.headers) for line in lines)

    def convert_blocks(self, blocks: Iterable[bytes], first_line: int) -> Iterator[bytes]:
        """Yield `blocks` as tab-separated text.

        Raise AlmonerError for a line that does not fit the columns, unless it is a footer below the last empty line.
        """
        line_number, follows_empty_line, footer_line = first_line - 1, False, None
        cells: list[str]
        for block in blocks:
            output = io.StringIO()
            writer = csv.writer(output, delimiter=OUTPUT_SEPARATOR, lineterminator="\n")
            for line in block.decode().split("\n")[:-1]:
                line_number += 1
                if _HORIZONTAL_RULE.fullmatch(line):
                    cells, follows_empty_line = [], True
                elif follows_empty_line and _ROW_COUNT.fullmatch(line.strip()):
                    cells = []
                elif len(cells := self.split_line(line)) == len(self.layout.headers):
                    if footer_line:
                        raise self._build_ambiguity_error(footer_line)
                    follows_empty_line = False
                elif follows_empty_line and _FOOTER.fullmatch(line.strip()):
                    cells, footer_line = [line], footer_line or line_number
                else:
                    raise self._build_ambiguity_error(line_number)
                writer.writerow(cells)
            yield output.getvalue().encode()

    def _build_ambiguity_error(self, line: int) -> AlmonerError:
        return AlmonerError(
            f"it is separated by spaces, but line {line:,} does not divide into its {len(self.layout.headers)} "
            f"columns, so a cell is empty, holds a space or is not aligned with its header. {_ADVICE}"
        )


def detect_spaced_table(lines: list[str], rules: HeaderRules, delimited: Layout) -> SpacedTable | None:
    """Return None unless splitting at spaces gives a better table than `delimited`, the best layout by a separator."""
    is_multi_column = len(delimited.headers) > 1
    if delimited.known_count and is_multi_column:
        return None
    # One known word, such as State in an address, does not outweigh a regular table or a known header.
    min_known_count = 2 if delimited.known_count or (is_multi_column and delimited.regular_fraction > 0.5) else 1
    tables = [
        SpacedTable(layout, split_line)
        for split_line in (_split_phrases, _split_words)
        if (layout := find_layout([split_line(line) for line in lines[:SAMPLE_ROWS]], rules))
        and layout.known_count >= min_known_count
        and len(layout.headers) > 1
    ]
    if not tables:
        return None
    layout = tables[0].layout
    body = [line for line in lines[layout.first_row :] if not _HORIZONTAL_RULE.fullmatch(line)]
    if layout.header_row is not None and len(_split_phrases(header := lines[layout.header_row])) > 1:
        aligned_lines = [line for line in body if "  " in line.strip()]
        blank_offsets = {
            offset
            for offset in range(len(header))
            if not any(line[offset : offset + 1].strip() for line in (header, *aligned_lines))
        }
        spans = _find_header_spans(header, aligned_lines, blank_offsets, rules)
        aligned_layout = replace(layout, headers=deduplicate_headers(header[start:end] for start, end in spans))
        tables.insert(0, SpacedTable(aligned_layout, partial(_split_aligned, spans, blank_offsets)))
        # Splitting at every space would cut a known header such as First Name in two.
        if any(" " in phrase and rules.is_known(phrase) for phrase in _split_phrases(header)):
            tables = [table for table in tables if table.split_line is not _split_words]
    elif delimited.known_count:
        # The whole header is one known column, such as Donor Name, unless rows with a digit divide as it does.
        fitting_count = tables[0].count_fitting_lines([line for line in body if re.search(r"\d", line)])
        if fitting_count <= (0 if len(layout.headers) > 2 else len(body) / 2):
            return None
    return max(tables, key=lambda table: table.count_fitting_lines(body))


def _split_phrases(line: str) -> list[str]:
    return [
        word[0] if (word := _split_words(phrase)) and len(word) == 1 else phrase for phrase in _PHRASE.findall(line)
    ]


def _split_words(line: str) -> list[str]:
    return [bare or quoted.replace('""', '"') for quoted, bare in _WORD.findall(line)]


def _find_header_spans(header: str, body: list[str], blank_offsets: set[int], rules: HeaderRules) -> list[Span]:
    """Return the character span of each header.

    Two spaces always divide headers. One space does if that position is blank on every line of `body`, has cells on
    both sides, and divides known headers.
    """
    spans, is_known = [], rules.is_known
    for phrase in _PHRASE.finditer(header):
        start, end = phrase.span()
        offsets = [offset for offset in range(start, end) if offset in blank_offsets]
        if known_spans := _partition_phrase(header, (start, end), offsets, body, rules):
            spans += known_spans
            continue
        gaps = [offset for offset in offsets if _divides_cells(body, (start, end), offset)]
        pieces = [(left + 1, right) for left, right in pairwise([start - 1, *gaps, end])]
        known_count = sum(is_known(header[left:right]) for left, right in pieces)
        is_one_column, is_several = is_known(phrase[0]), known_count == len(pieces)
        if gaps and known_count and is_one_column == is_several:
            raise AlmonerError(
                f"it is separated by spaces, and the header at character {start + 1} could be one column or "
                f"{len(pieces)}. {_ADVICE}"
            )
        spans += pieces if is_several else [(start, end)]
    return spans


def _divides_cells(body: list[str], span: Span, offset: int) -> bool:
    return any(line[span[0] : offset].strip() and line[offset : span[1]].strip() for line in body)


def _partition_phrase(header: str, span: Span, offsets: list[int], body: list[str], rules: HeaderRules) -> list[Span]:
    """Return the one finest division of `span` at `offsets` into known headers, or [] if there is none to rely on."""
    start, end = span
    phrase = header[start:end]
    if not offsets or rules.names_other_person(phrase):
        return []

    def is_column(left: int, right: int) -> bool:
        return (
            rules.is_known(header[left:right])
            and (rules.is_unmergeable(header[left:right]) or any(line[left:right].strip() for line in body))
            and not any(_divides_cells(body, (left, right), offset) for offset in offsets if left < offset < right)
        )

    # By end offset, the finest partitions up to it. Two are enough to show that there is a tie.
    partitions: dict[int, list[list[Span]]] = {start - 1: [[]]}
    for right in [*offsets, end]:
        candidates = [
            [*prefix, (left + 1, right)]
            for left, prefixes in list(partitions.items())[-_MAX_HEADER_WORDS:]
            if prefixes and is_column(left + 1, right)
            for prefix in prefixes
        ]
        max_length = max(map(len, candidates), default=0)
        partitions[right] = [candidate for candidate in candidates if len(candidate) == max_length][:2]
    if len(partitions[end]) != 1:
        return []
    spans = partitions[end][0]
    # A phrase that contains an opt-out or death header is known whatever else it contains.
    has_flag = any(rules.is_unmergeable(header[left:right]) for left, right in spans)
    return spans if has_flag or not rules.is_known(phrase) else []


def _split_aligned(spans: list[Span], blank_offsets: set[int], line: str) -> list[str]:
    """Return the cells of `line`, or [] unless each is aligned with an edge of its own span and overlaps no other."""
    boundaries = [0]
    for (left_start, left_end), (right_start, _) in pairwise(spans):
        gaps = [offset for offset in range(left_end, right_start) if not line[offset : offset + 1].strip()]
        if not gaps:
            return []
        # A cell that does not start where its header does is right-aligned, so it ends where its header does.
        is_right_aligned = len(line) - len(line[boundaries[-1] :].lstrip(" ")) != left_start
        if is_right_aligned and gaps[0] == left_end and line[left_end - 1 : left_end].strip():
            boundaries.append(left_end)
        else:
            boundaries.append(
                max(reversed(gaps), key=lambda offset: ("  " in line[offset - 1 : offset + 2], offset in blank_offsets))
            )
    cells = []
    for (start, end), (left, right) in zip(spans, pairwise([*boundaries, len(line)]), strict=True):
        cell = line[left:right].strip(" ")
        if cell and not (line.startswith(cell, start) or line[end - len(cell) : end] == cell):
            return []
        cells.append(cell)
    return cells
