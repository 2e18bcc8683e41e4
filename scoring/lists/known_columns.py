"""The columns and values that ship with Almoner."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import msgspec

from scoring.lists.column import Column


class KnownColumns(msgspec.Struct, frozen=True):
    """The content of columns.toml, which documents the fields."""

    protected: str
    weight: str
    prefixes: str
    donor: list[Column]
    census: list[Column]
    stand_in: list[Column]


@cache
def load_known_columns() -> KnownColumns:
    return msgspec.toml.decode(files("scoring.data").joinpath("columns.toml").read_bytes(), type=KnownColumns)


def load_bundled_vocabulary() -> Iterator[dict[str, object]]:
    """Yield the bundled rows of clean.vocabulary, in order of precedence."""
    ranked_names = {column.fills for column in load_known_columns().census if column.kind == "number"}
    text = files("scoring.data").joinpath("vocabulary.toml").read_text(encoding="utf-8")
    for column_name, entries in tomllib.loads(text).items():
        for rank, (value, words, phrases) in enumerate(entries, start=1):
            for phrase in filter(str.strip, [f"={value}" if value else "", *phrases.split(", ")]):
                yield {
                    "column_name": column_name,
                    "spelling": phrase.removeprefix("="),
                    "is_whole_cell": phrase.startswith("="),
                    "value": value or None,
                    "number": rank if column_name in ranked_names else None,
                    "words": words,
                    "origin": "almoner",
                }
