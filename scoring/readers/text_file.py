"""Reading a text file as blocks of whole lines: decompressed, in UTF-8, and with LF line ends."""

import bz2
import codecs
import errno
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
lazy import chardet

from scoring.errors import AlmonerError
from scoring.readers import limits

BLOCK_BYTES = 2**18
DECOMPRESSION_ERRORS = (EOFError, OSError, NotImplementedError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
"""The exceptions that decompressing a corrupt file can raise."""
_DOS_END_OF_FILE = b"\x1a"
_UTF8_TEXT = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|\xc8[\x98-\x9b]|[\xe1\xe2\xef][\x80-\xbf]{2}|(?:[\xc6-\xef][\x80-\xbf]{1,2}){2}"
)
"""The UTF-8 sequences that are implausible as cp1252. Others are not: the end of JOSÉ with a curly quote is one."""


def is_corruption_error(error: Exception) -> bool:
    """Return True unless `error` is a disk failure. A corrupt zip can cause a seek to a negative offset (EINVAL)."""
    return not isinstance(error, OSError) or error.errno in (None, errno.EINVAL)


def _open_single_member(compressed_file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(compressed_file)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise AlmonerError(f"it holds {len(names)} files. Unpack it, and import the one that you mean.")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise AlmonerError("it needs a password. Unpack it, and import the file inside.")
    limits.check_uncompressed_size(archive.getinfo(names[0]).file_size)
    return archive.open(names[0])


DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_single_member,
}


@dataclass
class TextFile:
    path: Path
    has_final_line_end: bool = True
    """Valid once every block has been read."""

    def read_blocks(self) -> Generator[bytes]:
        """Yield blocks that each end with LF, which is added to the last line if it has none."""
        remainder = b""
        for block in _read_utf8(self.path):
            if b"\0" in block:
                raise _build_not_text_error()
            data = remainder + block
            # A final CR may be the first half of a CRLF.
            end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
            remainder = data[end:]
            if end:
                yield _normalize_line_ends(data[:end])
            if len(remainder) > limits.MAX_LINE_BYTES + 1:
                raise limits.build_length_error()
        if remainder := remainder.rstrip(_DOS_END_OF_FILE):
            self.has_final_line_end = remainder.endswith(b"\r")
            yield remainder.removesuffix(b"\r") + b"\n"


def _normalize_line_ends(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    if data.endswith(b"\r") or ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\r", b"")  # Several times faster than a search for two bytes.


def _read_utf8(path: Path) -> Iterator[bytes]:
    """Yield the file's blocks as UTF-8. The encoding is detected from the first block that is not ASCII."""
    with _open_decompressed(path) as source:
        blocks = iter(lambda: _read_block(source), b"")
        for block in blocks:
            if block.isascii() and b"\0" not in block:
                yield block
                continue
            encoding = _detect_encoding(block)
            with _translate_decoding_errors(path, encoding):
                remaining_blocks = chain([block], blocks)
                is_cp1252 = codecs.lookup(encoding).name == "cp1252"
                texts = codecs.iterdecode(
                    map(_reject_utf8, remaining_blocks) if is_cp1252 else remaining_blocks, encoding
                )
                yield next(texts, "").removeprefix("\ufeff").encode()
                yield from map(str.encode, texts)


def _read_block(source: IO[bytes]) -> bytes:
    """Return a block that extends to a line end, so that the encoding is not detected from a partial character."""
    block = source.read(BLOCK_BYTES) + source.readline(BLOCK_BYTES)
    limits.check_uncompressed_size(source.tell())
    return block


def _detect_encoding(block: bytes) -> str:
    """Return the encoding of `block`. chardet reads only the start of its input, so it gets the non-ASCII lines."""
    lines = block.splitlines(keepends=True)
    sample = block if b"\0" in block else b"".join(line for line in lines if not line.isascii())
    detection = chardet.detect(
        sample, include_encodings=["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    )
    if detection["encoding"] is None:
        raise _build_not_text_error()
    return detection["encoding"]


def _reject_utf8(block: bytes) -> bytes:
    if not block.isascii() and _UTF8_TEXT.search(block):
        raise UnicodeError
    return block


def _find_non_utf8_line(path: Path) -> int | None:
    with _open_decompressed(path) as source:
        lines = chain.from_iterable(map(bytes.splitlines, iter(lambda: _read_block(source), b"")))
        return next(
            (number for number, line in enumerate(lines, 1) if line.decode(errors="ignore").encode() != line), None
        )


@contextmanager
def _translate_decoding_errors(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        if not encoding.lower().startswith("utf-16") and (line := _find_non_utf8_line(path)):
            raise AlmonerError(
                f"it mixes encodings, so accented names would be misread: line {line:,} is the first that is not "
                "UTF-8. Export it again as UTF-8, or retype the accented characters of such lines in a UTF-8 editor."
            ) from None
        raise AlmonerError(
            f"it starts as {encoding} text, but later bytes are invalid. Save it again as UTF-8."
        ) from None


@contextmanager
def _open_decompressed(path: Path) -> Iterator[IO[bytes]]:
    decompress = DECOMPRESSORS.get(path.suffix.lower())
    with path.open("rb") as file:
        try:
            with decompress(file) if decompress else file as source:
                yield source
        except DECOMPRESSION_ERRORS as error:
            if not decompress or not is_corruption_error(error):
                raise
            # The library's message can quote the file's bytes.
            raise AlmonerError(f"it is cut off or is not a {path.suffix} file. Export it again.") from None


def _build_not_text_error() -> AlmonerError:
    return AlmonerError("it holds bytes that are not text. Save it again as CSV, xlsx, xls, ods or Parquet.")
