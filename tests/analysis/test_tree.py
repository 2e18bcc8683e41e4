"""`almoner tree`: its rules, its table of nodes, its predictions and its drawing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from scoring.errors import AlmonerError
from scoring.reporting import tree as drawing
from scoring.reporting.templates import render_template
from scoring.storage import Database, WorkspacePaths
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, write_settings

LABEL = "is_high_income"
EXAMPLE = pd.DataFrame(
    [(0, 20, "a"), (0, 60, "c"), (0, 40, "b"), (1, 25, "b"), (1, 35, "c"), (1, 55, "b")],
    columns=[LABEL, "years", "tier"],
)


@pytest.fixture(scope="module")
def tree_workspace(census_workspace, tmp_path_factory):
    """A read-only workspace with the default tree, and the held-out rows imported as a list."""
    workspace = copy_workspace(census_workspace, tmp_path_factory.mktemp("tree") / "workspace")
    workspace.import_list(
        census_workspace.sql(f"select line as id, * exclude (source_id, line, {LABEL}) from clean.held_out")
    )
    workspace.tree()
    return workspace


def render_tree_page(workspace):
    with Database((workspace.path / "published" / "latest.duckdb").resolve(), read_only=True) as db:
        section = render_template(
            WorkspacePaths(workspace.path), "models/tree.html.j2", tree=drawing.build_tree_drawing(db)
        )
    return render_template(WorkspacePaths(workspace.path), "page.html.j2").replace("</main>", f"{section}</main>")


def assert_root_matches_insight_views(workspace, tree, kind):
    gains = "select column_name, gain from insight.information_gain where split_kind = $kind and column_name in $names"
    name, gain = max(fetch_rows(workspace, gains, kind=kind, names=tree.columns), key=lambda row: row[1])
    assert (tree.nodes[0]["column_name"], tree.nodes[0]["gain"]) == (name, pytest.approx(gain, abs=1e-12))


def test_study_example_prints_as_rules(workspace, run_cli):
    workspace.import_census(EXAMPLE, replace=True)
    output = run_cli(workspace, "tree").output
    assert output.splitlines()[:11] == [
        "everyone: 50.0% of 6; years gains 0.0817 bits",
        "if years <= 37.5: 66.7% of 3; years gains 0.2516 bits",
        "|  if years <= 25: 50.0% of 2; years gains 1.0000 bits",
        "|  |  if years <= 22.5: 0.0% of 1 -> not high income",
        "|  |  if years > 22.5: 100.0% of 1 -> high income",
        "|  if years > 25: 100.0% of 1 -> high income",
        "if years > 37.5: 33.3% of 3; years gains 0.2516 bits",
        "|  if years <= 55: 50.0% of 2; years gains 1.0000 bits",
        "|  |  if years <= 47.5: 0.0% of 1 -> not high income",
        "|  |  if years > 47.5: 100.0% of 1 -> high income",
        "|  if years > 55: 0.0% of 1 -> not high income",
    ]
    assert "untested" in output
    rule = fetch_value(workspace, "select rule from models.tree where is_leaf order by reading_order limit 1")
    assert rule == "years <= 37.5 and years <= 25 and years <= 22.5"


def test_unlimited_depth_terminates_with_study_gain(workspace, run_cli):
    columns = (
        "age,workclass,education_num,marital_status,occupation,relationship,race,sex,hours_per_week,native_country"
    )
    result = run_cli(workspace, "tree", "--with-protected", "--columns", columns, "--max-depth", 0, "--min-leaf", 1)
    assert result.exit_code == 0
    assert "Test set of 16,281 people" in result.output
    root = fetch_rows(workspace, "select column_name, gain from models.tree where parent_id is null")
    assert root == [("marital_status", pytest.approx(0.1114272573715438, abs=1e-13))]
    leaves = fetch_rows(
        workspace, "select sum(people), sum(high_earners), max(depth) > 10 from models.tree where is_leaf"
    )
    assert leaves == [(32_561, 7_841, True)]
    assert "These are the first 4 of" in render_tree_page(workspace)


def test_best_splits_exclude_protected_columns_by_default(workspace):
    tree = workspace.tree("best", max_depth=2, min_leaf=500)
    assert tree.protected_left_out == ["relationship", "race", "sex", "native_country"]
    assert (tree.depth, min(node["people"] for node in tree.nodes) >= 500) == (2, True)
    assert_root_matches_insight_views(workspace, tree, "best_binary")
    assert workspace.tree("best", max_depth=1, with_protected=True).nodes[0]["column_name"] == "relationship"
    assert fetch_value(workspace, "select count(*) from models.tree") == 3


def test_sql_scores_reproduce_test_auc(tree_workspace):
    scores = tree_workspace.tree_scores().astype({"donor_id": int})
    labelled_scores = scores.merge(tree_workspace.sql(f"select line as donor_id, {LABEL} from clean.held_out"))
    assert (len(labelled_scores), labelled_scores["is_leaf"].all()) == (16_281, True)
    test_auc = fetch_value(tree_workspace, "select test.auc::double from models.trees")
    assert test_auc > 0.8
    assert roc_auc_score(labelled_scores[LABEL], labelled_scores["score"]) == pytest.approx(test_auc, abs=1e-12)


def test_traversal_stops_at_missing_value(tree_workspace, tmp_path, write_file):
    workspace = copy_workspace(tree_workspace, tmp_path / "workspace")
    workspace.import_list(write_file("id,marital status,do not profile\nA,Widowed,\nB,,\nC,Widowed,yes\n"), "thin")
    scores = workspace.tree_scores("thin")
    assert scores[["donor_id", "node_id", "is_leaf"]].to_numpy().tolist() == [["B", 0, False], ["A", 2, False]]
    assert scores["score"][0] == 7_841 / 32_561


@pytest.mark.parametrize(("splits", "kind"), [("median", "median"), ("best", "best_binary")])
def test_splits_on_missing_values_without_held_out_file(workspace, splits, kind):
    rng = np.random.default_rng(1)
    labels = np.arange(200) < 100
    population = pd.DataFrame({"miles": np.where(labels, np.nan, rng.integers(0, 9, 200)), LABEL: labels})
    population["tier"] = rng.choice(["a", "b", None], 200)
    workspace.import_census(population, replace=True)
    tree = workspace.tree(splits)
    assert [node["condition"] for node in tree.nodes] == ["everyone", "miles is not recorded", "miles is recorded"]
    assert (tree.nodes[0]["people"], tree.test["people"], tree.test["is_twin"]) == (200, 40, True)
    assert_root_matches_insight_views(workspace, tree, kind)


def test_replacing_population_invalidates_tree(tree_workspace, tmp_path):
    workspace = copy_workspace(tree_workspace, tmp_path / "workspace")
    workspace.import_census(EXAMPLE, replace=True)
    assert fetch_rows(workspace, "from models.tree") == fetch_rows(workspace, "from models.tree_scores") == []
    assert "None has been grown" in render_tree_page(workspace)
    with pytest.raises(AlmonerError, match="Run `almoner tree` first"):
        workspace.tree_scores()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["sex"]}, "add --with-protected"),
        ({"columns": ["agee"]}, 'Did you mean "age"'),
        ({"columns": ["occupation"]}, 'cannot split on "occupation"'),
        ({"splits": "mean"}, "median or best"),
        ({"min_leaf": 0}, "--min-leaf must be from 1"),
    ],
)
def test_invalid_option_is_rejected(workspace, options, message):
    write_settings(workspace, '[model]\nleave_out = ["occupation"]')
    with pytest.raises(AlmonerError, match=message):
        workspace.tree(**options)


@pytest.mark.parametrize("width", [375, 1200])
def test_drawing_fits_viewport(tree_workspace, open_page, width):
    page = open_page(render_tree_page(tree_workspace), width)
    edges = page.locator(".id3-node").evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().right)")
    section = page.locator("section").bounding_box()
    assert len(edges) == fetch_value(tree_workspace, "select count(*) from models.tree")
    assert max(edges) < section["x"] + section["width"]


def test_category_values_are_html_escaped(workspace):
    workspace.import_census(pd.DataFrame({"tier": ["<b>it's", "z"], LABEL: [True, False]}), replace=True)
    assert workspace.tree().nodes[1]["condition"] == "tier is <b>it's"
    assert "tier is &lt;b&gt;it&#39;s" in render_tree_page(workspace)
