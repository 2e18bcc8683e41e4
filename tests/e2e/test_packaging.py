"""The wheel's lists of packages and files are written by hand, and an editable install would hide a gap in them."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
SETUPTOOLS_CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def test_wheel_includes_every_source_file():
    packaged_files = set()
    for package in SETUPTOOLS_CONFIG["packages"]:
        directory = ROOT / SETUPTOOLS_CONFIG["package-dir"].get(package, package.replace(".", "/"))
        packaged_files.update(
            file
            for pattern in ["*.py", *SETUPTOOLS_CONFIG["package-data"].get(package, [])]
            for file in directory.glob(pattern)
        )
    sources = {
        file for directory in SETUPTOOLS_CONFIG["package-dir"].values() for file in (ROOT / directory).rglob("[!.]*")
    }
    assert [file for file in sources - packaged_files if file.is_file() and file.suffix != ".pyc"] == []
