"""The paths of a workspace's files, and their permissions."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile

from scoring.errors import AlmonerError

PRIVATE_DIRECTORY_MODE = 0o700
PRIVATE_FILE_MODE = 0o600


@dataclass(frozen=True)
class WorkspacePaths:
    root: Path

    def __post_init__(self) -> None:
        if "?" in str(self.root):
            raise AlmonerError(f"DuckDB cannot write under a path with a question mark: {self.root}. Rename it.")

    @property
    def settings(self) -> Path:
        return self.root / "almoner.toml"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def lock(self) -> Path:
        return self.root / ".lock"

    @property
    def erasure_key(self) -> Path:
        """The key is stored outside the warehouse, so that no published copy has both the digests and their key."""
        return self.root / "erasure.key"

    @property
    def compaction_flag(self) -> Path:
        """While this file exists, an erased person may be in the warehouse's bytes or in a published copy."""
        return self.root / ".scrub"

    @property
    def temp_directory(self) -> Path:
        """The directory for working copies of users' files, which must not go to the shared system one."""
        return self.root / ".scratch"

    @property
    def published(self) -> Path:
        return self.root / "published"

    @property
    def latest(self) -> Path:
        return self.published / "latest.duckdb"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def templates(self) -> Path:
        """A file in this directory overrides the bundled template of the same name."""
        return self.root / "templates"

    @property
    def views(self) -> Path:
        """Each NAME.sql here is published as the view views.NAME."""
        return self.root / "views"

    @property
    def outbox(self) -> Path:
        return self.root / "outbox"

    def require_exists(self) -> None:
        if not self.warehouse.is_file():
            raise AlmonerError(
                f"{self.root} is not an Almoner workspace. Name one with -w FOLDER, or make one with `almoner init`."
            )

    @contextmanager
    def create_directories(self) -> Iterator[None]:
        """Create a new workspace's directories and settings file, and delete them if the block raises."""
        existed = self.root.exists()
        if existed and (not self.root.is_dir() or any(self.root.iterdir())):
            raise AlmonerError(f"{self.root} is not an empty folder. Name a new one.")
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            self.root.chmod(PRIVATE_DIRECTORY_MODE)
            for directory in (self.published, self.reports, self.outbox):
                directory.mkdir(PRIVATE_DIRECTORY_MODE)
            write_private_file(self.settings, files("scoring.data").joinpath("almoner.toml").read_bytes())
            yield
        except BaseException:
            for entry in self.root.iterdir():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            if not existed:
                self.root.rmdir()
            raise


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary file that only its owner can read, and rename it to `path` if the block succeeds."""
    with NamedTemporaryFile(dir=path.parent, prefix=".partial-", suffix=path.suffix, delete=False) as file:
        temp_path = Path(file.name)
    try:
        yield temp_path
        with temp_path.open("rb") as written_file:
            os.fsync(written_file.fileno())
        temp_path.replace(path)
    finally:
        temp_path.unlink(missing_ok=True)


def write_private_file(path: Path, content: bytes) -> Path:
    path.parent.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    with replace_atomically(path) as temp_path:
        temp_path.write_bytes(content)
    return path


def expand_user_path(path: str | os.PathLike[str]) -> Path:
    """Return `path` with ~ expanded. Path.expanduser would raise on a name such as Excel's ~$donors.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
