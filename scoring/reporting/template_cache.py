"""Caches compiled templates in the workspace. Compiling takes longer than the rest of a small list's report."""

from contextlib import suppress

import jinja2
from jinja2.bccache import Bucket

from scoring.release import VERSION
from scoring.storage import WorkspacePaths
from scoring.storage.paths import PRIVATE_DIRECTORY_MODE

_CACHE_DIRECTORY = ".compiled"
_pending_entries: dict[WorkspacePaths, dict[str, tuple[jinja2.FileSystemBytecodeCache, Bucket]]] = {}


class TemplateCache(jinja2.FileSystemBytecodeCache):
    """Defers writes until `save_template_cache`, so a dry run writes nothing. Jinja discards outdated entries."""

    def __init__(self, paths: WorkspacePaths, escaping: str) -> None:
        super().__init__(str(paths.root / _CACHE_DIRECTORY), f"{VERSION}-{jinja2.__version__}-{escaping}-%s")
        self._paths = paths

    def dump_bytecode(self, bucket: Bucket) -> None:
        _pending_entries.setdefault(self._paths, {})[self.pattern % bucket.key] = self, bucket


def save_template_cache(paths: WorkspacePaths) -> None:
    with suppress(OSError):
        for cache, bucket in _pending_entries.pop(paths, {}).values():
            (paths.root / _CACHE_DIRECTORY).mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
            jinja2.FileSystemBytecodeCache.dump_bytecode(cache, bucket)
