"""The word lists in scoring/data/*.words.toml. Each table of such a file is one list."""

from functools import cache

import msgspec

from scoring.storage.data_files import read_data_files


class WordList(msgspec.Struct, forbid_unknown_fields=True):
    """Exactly one of `words`, `patterns`, `replacements` and `rules` holds the entries."""

    description: str
    source: str
    words: list[str] = []
    patterns: list[str] = []
    """Regular expressions."""
    replacements: dict[str, str] = {}
    rules: list[list[str]] = []
    """Each is a value, followed by the regular expressions that assign it."""
    match_all: bool = False
    """True if every matching rule applies, and not only the first."""

    @property
    def kind(self) -> str:
        [kind] = (name for name in ("words", "patterns", "replacements", "rules") if getattr(self, name))
        return kind

    def list_entries(self) -> list[tuple[str, str | None]]:
        """Return each word or pattern with its value, which is None for `words` and `patterns`."""
        return [
            *((entry, None) for entry in self.words + self.patterns),
            *self.replacements.items(),
            *((pattern, value) for value, *patterns in self.rules for pattern in patterns),
        ]


@cache
def load_word_lists() -> dict[str, dict[str, WordList]]:
    """Return the word lists by file name and then by list name."""
    return {
        file_name: msgspec.toml.decode(content, type=dict[str, WordList])
        for file_name, content in read_data_files().items()
        if file_name.endswith(".words.toml")
    }
