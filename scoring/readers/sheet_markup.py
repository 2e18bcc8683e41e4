"""What a sheet records beside its cell values, and python-calamine does not report. Indexes are zero-based."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import IO

_BLOCK_BYTES = 2**20

type CellIndex = tuple[int, int]
"""A row index and a column index."""
type CellRange = tuple[CellIndex, CellIndex]
"""The top left and bottom right cells."""


@dataclass
class SheetMarkup:
    merged_ranges: list[CellRange] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    """In ascending order."""
    uncached_formulas: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By column index, the indexes of the rows whose formula has no cached value."""
    digit_masks: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By column index and row index, a zero-padded number format such as 00000-0000."""
    error_texts: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By column index and row index, the errors that python-calamine returns as ordinary values."""
    is_1904: bool = False
    """Whether serial dates count from 1904."""


def parse_digit_mask(number_format: str) -> str | None:
    r"""Return the zeros and separators of a zero-padded number format, or None for any other format.

    >>> [parse_digit_mask(code) for code in ("00000", r"[<=99999]00000;00000\-0000", "00000;@", "0.00", "0")]
    ['00000', '00000-0000', '00000', None, None]
    """
    sections = re.sub(r'[\\"]|\[[^]]*]', "", number_format).split(";")
    mask = sections[-1] if number_format.startswith("[<") else sections[0]
    return mask if re.fullmatch(r"0[0 -]*0", mask) else None


@cache
def parse_column(letters: bytes) -> int:
    """Return the index of the column with these letters.

    >>> parse_column(b"A"), parse_column(b"XFD")
    (0, 16383)
    """
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0) - 1


def format_address(row_index: int, column_index: int) -> str:
    """Return a cell's address in A1 notation.

    >>> format_address(0, 0), format_address(9, 16383)
    ('A1', 'XFD10')
    """
    letters = ""
    while column_index >= 0:
        letters = chr(ord("A") + column_index % 26) + letters
        column_index = column_index // 26 - 1
    return f"{letters}{row_index + 1}"


def split_xml(xml: IO[bytes], start_tag: re.Pattern[bytes]) -> Iterator[bytes]:
    """Yield the text before, between and after the matches of `start_tag`, reading one block at a time.

    An XML parser's callbacks for every cell would take longer than the rest of the import.
    """
    remainder = b""
    while block := xml.read(max(_BLOCK_BYTES, len(remainder))):
        *fragments, remainder = start_tag.split(remainder + block)
        yield from fragments
    yield remainder
