"""Normalizing a table's headers, and the column names that a raw table reserves."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from html.entities import html5

from scoring.storage import Sql

LINE = Sql("_line")
LINE_HASH = Sql("_line_hash")
INTERNAL_COLUMNS = (LINE, LINE_HASH)
"""The columns of a raw table that do not come from the source."""
_COPY_SUFFIX = re.compile(r" \[copy \d+\]$")
_ENTITY = re.compile(r"&#?\w{1,32};")
_UNNAMED = re.compile(r"\[column \d+\]|Unnamed: \d+")


def deduplicate_headers(cells: Iterable[str]) -> list[str]:
    """Return valid column names for `cells`: not blank, not reserved, and unique ignoring case.

    >>> deduplicate_headers(["", "Reserved", "reserved "])
    ['[column 1]', 'Reserved', 'reserved [copy 2]']
    """
    headers, used_names, copy_counts = [], {*INTERNAL_COLUMNS, "rowid"}, Counter[str]()
    for position, cell in enumerate(cells, start=1):
        header = original = " ".join(cell.replace("\0", " ").split()) or f"[column {position}]"
        while header.lower() in used_names:
            copy_counts[original.lower()] += 1
            header = f"{original} [copy {copy_counts[original.lower()] + 1}]"
        used_names.add(header.lower())
        headers.append(header)
    return headers


def strip_copy_suffix(header: str) -> str:
    return _COPY_SUFFIX.sub("", header)


def is_unnamed(header: str) -> bool:
    return _UNNAMED.fullmatch(header) is not None


def split_header_words(header: str) -> list[str]:
    """Return the lower-case words of `header`, split at punctuation and at camel-case boundaries.

    >>> split_header_words("ZIP/PostalCode")
    ['zip', 'postal', 'code']
    """
    decoded = _ENTITY.sub(_decode_entity, strip_copy_suffix(header).replace("&amp;", "&"))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", decoded))
    return re.findall(r"[^\W_]+", spaced.replace("#", " no ").lower())


def _decode_entity(match: re.Match[str]) -> str:
    # html.unescape would decode the prefix of an unknown name, such as &not in &notes;.
    return html.unescape(match[0]) if match[0].startswith("&#") else html5.get(match[0][1:], match[0])


@lru_cache(maxsize=4096)
def normalize_header(header: str) -> str:
    return "".join(split_header_words(header))
