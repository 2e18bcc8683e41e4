"""The size limits of an import. Each is far above the size of a charity's export."""

from scoring.errors import AlmonerError

MAX_COLUMNS = 2_000
MAX_LINE_BYTES = 2_000_000
MAX_LINES = 50_000_000
MAX_UNCOMPRESSED_BYTES = 20 * 2**30
MAX_WORKBOOK_BYTES = 2 * 2**30
MAX_SPARSE_CELLS = 25_000_000
MAX_DISTINCT_TEXTS = 500_000
MAX_CATEGORIES = 2_000
MAX_FEATURES = 150


def check_column_count(column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        raise AlmonerError(f"it has {column_count:,} columns; the limit is {MAX_COLUMNS:,}. Export fewer.")


def check_uncompressed_size(byte_count: int, limit: int = MAX_UNCOMPRESSED_BYTES) -> None:
    if byte_count > limit:
        raise AlmonerError(f"it unpacks to more than {limit / 2**30:g} GiB, which is the limit. Split it.")


def check_line_count(line_count: int) -> None:
    if line_count > MAX_LINES:
        raise AlmonerError(f"it has more than {MAX_LINES:,} lines, which is the limit. Split it.")


def build_length_error(subject: str = "a line") -> AlmonerError:
    return AlmonerError(
        f"{subject} is longer than {MAX_LINE_BYTES:,} bytes, which is the limit. Shorten it or leave it out."
    )
