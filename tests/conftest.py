"""Shared fixtures: real workspaces, built once and copied for each test, and a real browser."""

import importlib
import pkgutil
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
lazy from playwright.sync_api import sync_playwright

import scoring
from scoring import Workspace
from scoring.cli import main
from scoring.demo.donor_list import write_demo_list
from tests.support import CharityDriver

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of every module imported so far, so that its examples would depend on which
# tests ran earlier.
for module in pkgutil.walk_packages(scoring.__path__, "scoring."):
    if not module.name.startswith(("scoring.__main__", "scoring.spark.")):
        importlib.import_module(module.name)


def copy_workspace(workspace, destination):
    return Workspace(shutil.copytree(workspace.path, destination, symlinks=True))


@pytest.fixture(scope="session")
def census_workspace(tmp_path_factory):
    """A new workspace, shared by the session. Read-only."""
    return Workspace.create(tmp_path_factory.mktemp("census"))


@pytest.fixture(scope="session")
def demo_workspace(census_workspace, tmp_path_factory):
    """The demo's list `main` after one nightly run, without the simulated list. Shared by the session; read-only."""
    workspace = copy_workspace(census_workspace, tmp_path_factory.mktemp("demo") / "workspace")
    write_demo_list(workspace)
    workspace.nightly()
    return workspace


@pytest.fixture
def workspace(census_workspace, tmp_path):
    """A private copy of `census`."""
    return copy_workspace(census_workspace, tmp_path / "workspace")


@pytest.fixture
def scored_workspace(demo_workspace, tmp_path):
    """A private copy of `demo`."""
    return copy_workspace(demo_workspace, tmp_path / "scored")


@pytest.fixture
def run_cli():
    """A function that runs the command line on a workspace. An uncaught exception fails the test."""

    def invoke_command(workspace, *arguments):
        return CliRunner().invoke(main, ["-w", str(workspace.path), *map(str, arguments)], catch_exceptions=False)

    return invoke_command


@pytest.fixture
def write_file(tmp_path):
    """A function that saves text or bytes under `tmp_path` and returns the file's path."""

    def save_file(content, name="donors.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save_file


@pytest.fixture(scope="session")
def trained_workspace(census_workspace, tmp_path_factory):
    """A workspace with a model whose only feature is age. Shared by the session; read-only."""
    workspace = copy_workspace(census_workspace, tmp_path_factory.mktemp("trained") / "workspace")
    CharityDriver(workspace, tmp_path_factory.mktemp("exports")).import_and_score("1,Made Up,1 Made St")
    return workspace


@pytest.fixture
def charity(trained_workspace, tmp_path):
    return CharityDriver(copy_workspace(trained_workspace, tmp_path / "charity"), tmp_path)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """A function that opens HTML in Chromium at `width`, and asserts no horizontal overflow and no requests."""

    def open_checked_page(html, width):
        page = browser.new_page(viewport={"width": width, "height": 700})
        requests = []
        page.route("**/*", lambda route: (requests.append(route.request.url), route.abort()))
        page.set_content(html)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert requests == []
        return page

    return open_checked_page
