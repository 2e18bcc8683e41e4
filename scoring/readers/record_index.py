"""An index of the records of delimited text: their sizes, line numbers and hashes, and which are well-formed.

The text is scanned one block at a time with NumPy. A record is a line, or several if a quoted cell holds line ends.
"""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from scoring.errors import AlmonerError
from scoring.readers import limits

CHUNK_BYTES = 30_000_000
"""DuckDB reads each chunk on one thread, so it never has to guess where a record starts."""

_RECORD = np.dtype([("size", np.int32), ("line", np.int32), ("hash", np.uint64), ("is_well_formed", np.bool)])

type Mask = NDArray[np.bool]
type Bitmap = NDArray[np.uint64]
"""A flag for each byte of a block, 64 to a word, the first in the lowest bit."""


@dataclass(frozen=True)
class Chunk:
    """A temporary file of whole records, and their index entries."""

    path: Path
    records: NDArray[np.void]

    def read_records(self, is_selected: Mask) -> Iterator[tuple[int, str]]:
        """Yield the first line number and the text of each selected record."""
        sizes = self.records["size"]
        offsets = np.cumsum(sizes) - sizes
        with self.path.open("rb") as file:
            for index in np.flatnonzero(is_selected):
                file.seek(offsets[index])
                yield int(self.records["line"][index]), file.read(sizes[index]).decode()

    def filter_file(self, is_selected: Mask) -> None:
        """Remove the other records from the file. The index entries no longer describe it afterwards."""
        if not is_selected.all():
            self.path.write_bytes(_select_bytes(self.path.read_bytes(), self.records["size"], is_selected))


@dataclass
class RecordIndex:
    chunks: list[Chunk]
    line_count: int
    empty_line_count: int = 0
    """Empty lines are in no chunk."""

    def get_field(self, name: str) -> NDArray[Any]:
        """Return one field of every record's entry, in file order."""
        return np.concatenate([np.empty(0, _RECORD[name]), *(chunk.records[name] for chunk in self.chunks)])


def index_records(
    blocks: Iterable[bytes], separator: str, column_count: int, lines_above: int, directory: Path
) -> RecordIndex:
    """Copy the records to chunks in `directory`. Each block is UTF-8 and ends with LF."""
    index = RecordIndex([], lines_above)
    scanned = _scan_blocks(blocks, separator, column_count, index)
    for number in count():
        path, entries = directory / f"{number}.csv", []
        with path.open("wb") as file:
            for data, records in scanned:
                file.write(data)
                entries.append(records)
                if file.tell() >= CHUNK_BYTES:
                    break
        if not entries:
            break
        index.chunks.append(Chunk(path, np.concatenate(entries)))
    return index


def build_unclosed_quote_error(line: int) -> AlmonerError:
    return AlmonerError(
        f"a quotation mark on line {line:,} is not closed where its cell ends, so the cell would include the rows "
        "below. Close or remove it, or export the file again if it is cut off."
    )


def _scan_blocks(
    blocks: Iterable[bytes], separator: str, column_count: int, index: RecordIndex
) -> Iterator[tuple[bytes, NDArray[np.void]]]:
    """Yield the bytes and entries of the records that end in each block, and add to the counts of `index`."""
    remainder = b""
    for block in blocks:
        data = remainder + block
        ends, end_lines, is_well_formed = _scan_block(data, separator, column_count)
        sizes, lines = np.diff(ends), end_lines[:-1] + index.line_count + 1
        data, remainder = data[: ends[-1]], data[ends[-1] :]
        index.line_count += int(end_lines[-1])
        limits.check_line_count(index.line_count)
        if sizes.max(initial=0) > limits.MAX_LINE_BYTES + 1:
            raise limits.build_length_error(f"the row at line {lines[sizes.argmax()]:,}")
        if len(remainder) > limits.MAX_LINE_BYTES:
            raise limits.build_length_error(f"line {index.line_count + 1:,} has an unclosed quotation mark or")
        is_filled = sizes > 1
        if not is_filled.all():
            data = _select_bytes(data, sizes, is_filled)
        records = np.empty(is_filled.sum(), _RECORD)
        records["size"], records["line"] = sizes[is_filled], lines[is_filled]
        records["is_well_formed"] = is_well_formed[is_filled]
        texts = map(io.BytesIO(data).read, records["size"].tolist())
        records["hash"] = np.fromiter(map(xxh3_64_intdigest, texts), np.uint64, len(records))
        index.empty_line_count += len(sizes) - len(records)
        yield data, records
    if remainder:
        raise build_unclosed_quote_error(index.line_count + 1)


def _scan_block(data: bytes, separator: str, column_count: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Mask]:
    """Return the byte offsets and line offsets of the record boundaries, from 0, and which records are well-formed.

    A well-formed record has `column_count` cells, and at most one space on either side of a quoted cell.
    """
    codes = np.frombuffer(data, np.uint8)
    is_line_end = codes == ord("\n")
    line_ends, separators = np.flatnonzero(is_line_end), _pack_bits(codes == ord(separator))
    quoted, stray_quotes = _find_quoted_bytes(data, separator, separators | _pack_bits(is_line_end))
    last_lines = np.flatnonzero(_get_bits_from(quoted, line_ends) & 1 == 0)
    record_ends = line_ends[last_lines]
    is_well_formed = _count_per_record(separators & ~quoted, record_ends) == column_count - 1
    if stray_quotes.any():
        is_well_formed &= _count_per_record(stray_quotes, record_ends) == 0
    return np.append(0, record_ends + 1), np.append(0, last_lines + 1), is_well_formed


def _find_quoted_bytes(data: bytes, separator: str, boundaries: Bitmap) -> tuple[Bitmap, Bitmap]:
    """Return the bytes inside quoted cells, and the quotes that open or close a cell irregularly."""
    codes = np.frombuffer(data, np.uint8)
    is_quote = codes == ord('"')
    quotes, spaces = _pack_bits(is_quote), _pack_bits(codes == ord(" "))
    may_open = _shift_forward(boundaries | quotes | (spaces & _shift_forward(boundaries)))
    may_close = _shift_back(boundaries | quotes | (spaces & _shift_back(boundaries)))
    quoted = _compute_parity(quotes)
    if (quotes & quoted & ~may_open).any():
        for start, end in _find_literal_quotes(data, separator):
            is_quote[start:end] = False
        quotes = _pack_bits(is_quote)
        quoted = _compute_parity(quotes)
    return quoted, quotes & ((quoted & ~may_open) | ~(quoted | may_close))


def _find_literal_quotes(data: bytes, separator: str) -> Iterator[tuple[int, int]]:
    """Yield the spans in which a quote is only text, because it does not start the cell: 5" tall, or ="007"."""
    boundary = rf"{re.escape(separator)}\n"
    cell = rf'(?: *+"(?:[^"]++|"")*+"?)?+[^"{boundary}]*+'
    pattern = rf'{cell}(?:[{boundary}]{cell})*+("[^{boundary}]*+)?'
    return (match.span(1) for match in re.finditer(pattern.encode(), data) if match[1])


def _pack_bits(mask: Mask) -> Bitmap:
    packed = np.packbits(mask, bitorder="little")
    return np.concatenate([packed, np.zeros(-len(packed) % 8, np.uint8)]).view("<u8")


def _shift_forward(bits: Bitmap) -> Bitmap:
    """Give each byte the flag of the byte before it. The first is set, since a block starts at a boundary."""
    return bits << 1 | np.append(np.uint64(1), bits[:-1] >> 63)


def _shift_back(bits: Bitmap) -> Bitmap:
    """Give each byte the flag of the byte after it."""
    return bits >> 1 | np.append(bits[1:] << 63, np.uint64(0))


def _compute_parity(bits: Bitmap) -> Bitmap:
    """Flag each byte that has an odd number of flags up to and including its own."""
    for shift in (1, 2, 4, 8, 16, 32):
        bits = bits ^ bits << shift
    bits[1:] ^= -np.bitwise_xor.accumulate(bits >> 63)[:-1]
    return bits


def _get_bits_from(bits: Bitmap, offsets: NDArray[np.intp]) -> Bitmap:
    """Return the word of each offset, shifted so that the offset's flag is its lowest bit."""
    return bits[offsets >> 6] >> (offsets & 63).astype(np.uint64)


def _count_per_record(bits: Bitmap, record_ends: NDArray[np.intp]) -> NDArray[np.int64]:
    totals = np.cumsum(np.bitwise_count(bits), dtype=np.int64)[record_ends >> 6]
    return np.diff(totals - np.bitwise_count(_get_bits_from(bits, record_ends)), prepend=0)


def _select_bytes(data: bytes, sizes: NDArray[np.integer], is_selected: Mask) -> bytes:
    """Return the selected records, copying each run of adjacent ones at once."""
    edges = np.flatnonzero(np.diff(is_selected, prepend=False, append=False))
    runs = np.append(0, np.cumsum(sizes))[edges].reshape(-1, 2)
    view = memoryview(data)
    return b"".join(view[start:end] for start, end in runs.tolist())
