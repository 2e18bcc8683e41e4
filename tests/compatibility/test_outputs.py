"""A seeded workspace gives 0.2.0's scores, letters, files and report figures, also with 0.2.0's templates."""

import shutil

import pytest

from scoring import Workspace

from . import rendering
from .interface import find_incompatibilities
from .scenario import describe_results, run_scenario
from .snapshots import extract_archive, load_snapshot

OUTPUTS = load_snapshot("outputs")
ENTRY_MARKERS = {
    rendering.format_marker_name(path.format(prefix))
    for path in ("{}outreach.html.j2", "email/{}subject.txt.j2", "email/{}body.txt.j2", "email/{}body.html.j2")
    for prefix in ("", "net_")
}


@pytest.fixture(scope="module")
def scenario(census_workspace, tmp_path_factory):
    """The filled workspace, which tests must not change, and its outputs."""
    workspace = Workspace(
        shutil.copytree(census_workspace.path, tmp_path_factory.mktemp("scenario") / "w", symlinks=True)
    )
    return workspace, run_scenario(workspace)


@pytest.fixture
def workspace(scenario, tmp_path):
    return Workspace(shutil.copytree(scenario[0].path, tmp_path / "workspace", symlinks=True))


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    return extract_archive("templates", tmp_path_factory.mktemp("templates"))


def add_tolerance(value):
    return pytest.approx(value, rel=1e-4, abs=1e-4) if isinstance(value, float) else value


def find_missing_figures(documents):
    actual = rendering.extract_figures(documents)
    missing = {
        name: [figure for figure in figures if pytest.approx(figure, rel=1e-3) not in actual[name]]
        for name, figures in load_snapshot("figures").items()
    }
    return {name: figures for name, figures in missing.items() if figures}


def assert_copies_are_used(documents, expected):
    """Each copy that 0.2.0 used is used, and no copy of an entry template renders the other kind of list."""
    for name, markers in rendering.extract_markers(documents).items():
        assert set(expected[name]) - set(markers) == set(), name
        assert ENTRY_MARKERS & set(markers) <= set(expected[name]), name


@pytest.mark.parametrize("name", OUTPUTS)
def test_output_matches_the_release(scenario, name):
    actual = scenario[1][name]
    for column, expected in OUTPUTS[name].items():
        assert actual[column] == [add_tolerance(value) for value in expected], column


def test_scenario_covers_each_kind_of_list():
    bases = {name: set(OUTPUTS[f"{name} scores.latest"]["basis"]) for name in ("main", "givers", "appeal", "sparse")}
    assert bases == {"main": {"census"}, "givers": {"census", "results"}, "appeal": {"results"}, "sparse": {"census"}}


def test_files_and_return_values_keep_their_columns(workspace):
    assert find_incompatibilities(load_snapshot("results"), describe_results(workspace)) == {}


def test_outreach_report_and_email_keep_their_figures(workspace):
    assert find_missing_figures(rendering.render_outreach(workspace)) == {}


@pytest.mark.parametrize("subset", rendering.TEMPLATE_SUBSETS)
def test_copied_templates_render_the_outreach_report_and_email(workspace, template_directory, subset):
    rendering.install_templates(workspace, template_directory, subset)
    documents = rendering.render_outreach(workspace)
    assert_copies_are_used(documents, load_snapshot("markers")[subset])
    assert find_missing_figures(documents) == {}


def test_copied_templates_render_the_other_reports(workspace, template_directory):
    rendering.install_templates(workspace, template_directory, "all")
    documents = rendering.render_other_reports(workspace) | rendering.render_failure_notice(workspace)
    assert_copies_are_used(documents, load_snapshot("markers")["other reports"])


def test_template_filters_match_the_release(workspace):
    assert rendering.render_filters(workspace) == load_snapshot("filters")
