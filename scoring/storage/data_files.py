"""The bundled files in scoring/data."""

import hashlib
from functools import cache
from importlib.resources import files


@cache
def read_data_files() -> dict[str, bytes]:
    """Return the content of every data file, by file name, in name order."""
    entries = sorted(files("scoring.data").iterdir(), key=lambda entry: entry.name)
    return {entry.name: entry.read_bytes() for entry in entries if entry.is_file()}


@cache
def hash_data_files() -> dict[str, str]:
    """Return the SHA-256 digest of every data file, by file name."""
    return {name: hashlib.sha256(content).hexdigest() for name, content in read_data_files().items()}
