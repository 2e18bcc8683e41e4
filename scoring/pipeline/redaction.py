"""Describing an error without donor data, for run records, failure notices and the output that cron mails."""

import errno
import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from traceback import extract_tb

from scoring.errors import DISK_FULL_MESSAGE, OUT_OF_MEMORY_MESSAGE, AlmonerError

_WITHHELD_NOTE = "Text that may hold donor data is withheld; `almoner nightly --dry-run` shows it."
_QUOTED_WORD_FRACTION = 0.7
_QUOTED_RUN_LENGTH = 6


def redact_error(error: BaseException) -> str:
    """Return the error's message without its `private` texts, and without the text of any other library's exception.

    Both are taken from the whole chain of causes, so wrapping an error in another does not expose them.
    """
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY_MESSAGE
    if isinstance(error, OSError) and error.errno:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return DISK_FULL_MESSAGE
        return f"{error.filename or type(error).__name__}: {os.strerror(error.errno)}."
    if not isinstance(error, AlmonerError):
        return f"Unexpected {type(error).__name__}{_format_error_location(error)}. {_WITHHELD_NOTE}"
    message = str(error)
    for cause in _walk_causes(error):
        if isinstance(cause, AlmonerError):
            for text in filter(None, cause.private):
                message = message.replace(text, "[withheld]")
        else:
            message = _replace_quotation(message, str(cause), f"[{type(cause).__name__}]")
    return message if message == str(error) else f"{message} {_WITHHELD_NOTE}"


def _walk_causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield the error and its causes, including those that `raise ... from None` hides."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _replace_quotation(message: str, text: str, replacement: str) -> str:
    """Replace the part of `message` that quotes `text`, even if it is respaced, shortened or has a password masked."""
    message_words, text_words = list(re.finditer(r"\w+", message)), re.findall(r"\w+", text)
    matcher = SequenceMatcher(None, [word[0] for word in message_words], text_words, autojunk=False)
    blocks = matcher.get_matching_blocks()[:-1]
    sizes = [block.size for block in blocks]
    if sum(sizes) <= _QUOTED_WORD_FRACTION * len(text_words) and max(sizes, default=0) < _QUOTED_RUN_LENGTH:
        return message
    start, end = message_words[blocks[0].a].start(), message_words[blocks[-1].a + blocks[-1].size - 1].end()
    return message[:start] + replacement + message[end:]


def _format_error_location(error: BaseException) -> str:
    """Return the file and line of the traceback's innermost frame in this package, or an empty string."""
    package = Path(__file__).parents[1]
    for frame in reversed(extract_tb(error.__traceback__)):
        if Path(frame.filename).is_relative_to(package):
            return f" in {Path(frame.filename).relative_to(package.parent)}, line {frame.lineno}"
    return ""
