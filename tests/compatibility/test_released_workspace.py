"""People erased under 0.2.0 stay erased, and the model that it promoted is refitted and gives the same scores."""

import pytest

from . import rendering
from .erased_people import CASES, RETAINED_RECORDS, build_list, build_returning_list
from .snapshots import extract_archive, load_snapshot, query_columns

EXPECTED = load_snapshot("erasures")
EXPECTED_SCORES = pytest.approx(EXPECTED["scores"]["score"], abs=1e-3)


def assert_only_erased_people_are_rejected(rejected_ids):
    """A later release may also recognise a spelling that 0.2.0 missed."""
    assert set(EXPECTED["rejected_ids"]) - rejected_ids == set()
    assert {f"identical-{index:02}" for index in range(len(CASES))} <= rejected_ids
    assert {donor_id for donor_id in rejected_ids if donor_id.startswith(("neighbour", "retained"))} == set()


def test_import_rejects_erased_people_and_loads_their_neighbours(released_workspace):
    donors = build_returning_list()
    released_workspace.import_list(donors)
    loaded_ids = released_workspace.sql("select donor_id from clean.donors")["donor_id"]
    assert_only_erased_people_are_rejected(set(donors["ID"]) - set(loaded_ids))


def test_predict_skips_erased_people_and_scores_their_neighbours(released_workspace):
    donors = build_returning_list()
    assert_only_erased_people_are_rejected(set(donors["ID"][released_workspace.predict(donors)["score"].isna()]))


@pytest.mark.parametrize("method", ["score", "nightly"])
def test_promoted_model_is_refitted_for_scoring(unloadable_workspace, method):
    [stored_model_id] = set(unloadable_workspace.scores()["model_id"])
    getattr(unloadable_workspace, method)()
    [model_id] = set(unloadable_workspace.scores()["model_id"])
    assert model_id.startswith("logistic_regression")
    assert model_id != stored_model_id
    actual = query_columns(unloadable_workspace, "from scores.latest order by donor_id")
    assert actual["score"] == EXPECTED_SCORES
    assert actual["is_recommended"] == EXPECTED["scores"]["is_recommended"]


def test_promoted_model_is_refitted_for_predict(unloadable_workspace):
    assert unloadable_workspace.predict(build_list(retained=RETAINED_RECORDS))["score"].tolist() == EXPECTED_SCORES


def test_reports_render_before_a_refit_with_copied_templates(unloadable_workspace, tmp_path):
    unloadable_workspace.why("retained-00")
    rendering.install_templates(unloadable_workspace, extract_archive("templates", tmp_path), "all")
    pages = {"outreach": unloadable_workspace.report("outreach").page.read_text("utf-8")}
    # `tree` reads the list again if the cleaning SQL has changed, which makes its scores stale.
    unloadable_workspace.tree(max_depth=2)
    pages["models"] = unloadable_workspace.report("models").page.read_text("utf-8")
    markers = rendering.extract_markers(pages)
    assert "outreach_html_j2" in markers["outreach"]
    assert {"models_leaderboard_html_j2", "models_tree_html_j2"} <= set(markers["models"])
