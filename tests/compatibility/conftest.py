"""The workspace that 0.2.0 left, with erased people and a promoted logistic regression."""

import duckdb
import pytest

from scoring import Workspace

from .snapshots import extract_archive, set_clock


@pytest.fixture
def released_workspace(tmp_path):
    with set_clock(1):
        yield Workspace(extract_archive("workspace", tmp_path))


@pytest.fixture
def unloadable_workspace(tmp_path):
    """Its stored estimators fail to load, as they do once a class that they name has moved."""
    path = extract_archive("workspace", tmp_path)
    for database in ("warehouse.duckdb", "published/latest.duckdb"):
        (path / database).chmod(0o600)
        with duckdb.connect((path / database).resolve()) as connection:
            assert connection.execute("update models.estimators set estimator = 'invalid'").fetchone() > (0,)
    return Workspace(path)
