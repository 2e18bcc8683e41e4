"""Logistic regression specs that were stored with `C` are migrated to `alpha`, which is 1 / `C`."""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest

from scoring import Workspace
from tests.support import fetch_rows

FIXTURE = Path(__file__).parents[1] / "workspaces" / "0.2.0-format-0010.tar.xz"


@pytest.fixture
def workspace(tmp_path):
    """Format 0010, with a promoted logistic model. `C` is 0.1, since 1 is its own reciprocal."""
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path)
    with duckdb.connect(tmp_path / "workspace/warehouse.duckdb") as warehouse:
        for table in ("models", "promotions", "candidates"):
            warehouse.execute(f"""update models.{table} set settings = '{{"C":0.1}}' where settings ->> 'C' != ''""")
        warehouse.execute("""
            update models.models set recipe = json_merge_patch(recipe, '{"settings":{"C":0.1}}')
            where family = 'logistic_regression'""")
    return Workspace(tmp_path / "workspace")


def get_settings(workspace, table, column="settings"):
    query = f"select distinct {column} from models.{table} where family = 'logistic_regression'"
    return sorted((json.loads(settings) for (settings,) in fetch_rows(workspace, query)), key=str)


def test_migration_converts_every_stored_setting_to_alpha(workspace):
    workspace.status()
    for table in ("models", "promotions", "candidates"):
        assert get_settings(workspace, table) == [{"alpha": 10}]
    assert get_settings(workspace, "models", "recipe -> 'settings'") == [{"alpha": 10}]
    assert get_settings(workspace, "trials") == [{"alpha": alpha} for alpha in (0.1, 1, 10, 100)]


def test_migrated_spec_can_be_promoted_rolled_back_and_fitted(workspace):
    workspace.promote("naive_bayes")
    assert workspace.roll_back().settings == {"alpha": 10}
    assert workspace.train().recipe.settings == {"alpha": 10}
    workspace.promote("scorecard")
    for (model_id,) in fetch_rows(
        workspace, "select model_id from models.leaderboard where family = 'logistic_regression'"
    ):
        assert workspace.promote(model_id).settings == {"alpha": 10}
