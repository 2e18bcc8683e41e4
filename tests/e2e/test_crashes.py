"""A nightly run that is killed or fills the disk leaves consistent results, and the next run needs no repair.

ALMONER_KILLS=100 runs the long version.
"""

import os
import random
import resource
import subprocess
import sys
import time

import duckdb
import pytest

from tests.conftest import copy_workspace

KILL_COUNT = int(os.environ.get("ALMONER_KILLS", "6"))
SUMMARY_QUERY = "select count(*), sum(score::decimal(9, 8)), (select count(*) from clean.donors) from scores.latest"


def read_published_summary(workspace):
    """Return a summary of the published copy, read directly with DuckDB."""
    with duckdb.connect((workspace.path / "published" / "latest.duckdb").resolve(), read_only=True) as connection:
        return connection.sql(SUMMARY_QUERY).fetchall()


def start_nightly(workspace, **options):
    command = [sys.executable, "-m", "scoring", "-w", workspace.path, "nightly"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture(scope="module")
def nightly_baseline(demo_workspace, tmp_path_factory):
    """A workspace with a changed export, its results before and after a nightly run, and that run's duration."""
    initial_workspace = copy_workspace(demo_workspace, tmp_path_factory.mktemp("crashes") / "evening")
    export = initial_workspace.path / "exports" / "made-up-donors.csv"
    export.write_text("".join(export.read_text().replace("Divorced", "Separated", 50).splitlines(True)[:-200]))
    updated_workspace = copy_workspace(initial_workspace, initial_workspace.path.with_name("morning"))
    started = time.perf_counter()
    assert start_nightly(updated_workspace).communicate() == (None, "")
    return (
        initial_workspace,
        read_published_summary(initial_workspace),
        read_published_summary(updated_workspace),
        time.perf_counter() - started,
    )


def assert_recovers(workspace, summary_after):
    workspace.nightly()
    assert read_published_summary(workspace) == summary_after
    assert len(list((workspace.path / "outbox").glob("outreach-*.eml"))) == 2


@pytest.mark.parametrize("seed", range(KILL_COUNT))
def test_nightly_recovers_from_kill_at_random_time(nightly_baseline, tmp_path, seed):
    initial_workspace, summary_before, summary_after, seconds = nightly_baseline
    workspace = copy_workspace(initial_workspace, tmp_path / "killed")
    process = start_nightly(workspace)
    # Half of the kills fall in the last quarter, during the commit, publishing and email steps.
    time.sleep(seconds * random.Random(seed).uniform(0.75 if seed % 2 else 0.1, 1))
    process.kill()
    process.communicate()
    assert read_published_summary(workspace) in (summary_before, summary_after)
    assert_recovers(workspace, summary_after)


@pytest.mark.parametrize("size_fraction", [0.01, 0.5, 0.8, 0.99])
def test_nightly_recovers_from_full_disk(nightly_baseline, tmp_path, size_fraction):
    initial_workspace, summary_before, summary_after, _ = nightly_baseline
    workspace = copy_workspace(initial_workspace, tmp_path / "full")
    max_bytes = int(size_fraction * (workspace.path / "warehouse.duckdb").stat().st_size)
    process = start_nightly(
        workspace, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))
    )
    _, stderr = process.communicate()
    assert (process.returncode, "Traceback" in stderr, "disk is full" in stderr) == (1, False, True), stderr
    assert read_published_summary(workspace) == summary_before
    assert_recovers(workspace, summary_after)
