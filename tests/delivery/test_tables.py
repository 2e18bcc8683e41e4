"""Write-back to an existing table whose columns differ from the scores'."""

import sqlite3
from contextlib import closing

import pytest

from scoring import AlmonerError


@pytest.mark.parametrize(
    ("alteration", "with_reasons", "message"),
    [
        ("drop column expected_net", False, "has no column for expected_net. Add what is missing, drop the table"),
        ("drop column reason_3", True, "has no column for reason_3. Add what is missing, drop the table"),
        ("add column notes", False, "scores: notes. Name a new table with --table"),
    ],
)
def test_table_with_different_columns_is_rejected_and_unchanged(charity, tmp_path, alteration, with_reasons, message):
    path = tmp_path / "crm.db"
    charity.workspace.write_back(f"sqlite:///{path}", reasons=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"alter table almoner_scores {alteration}")
    original_bytes = path.read_bytes()
    with pytest.raises(AlmonerError, match=message):
        charity.workspace.write_back(f"sqlite:///{path}", reasons=with_reasons)
    assert path.read_bytes() == original_bytes
