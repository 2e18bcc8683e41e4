"""The insight views on any population, against pandas and SciPy, with and without cached counts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.insight_speed import assert_same_metrics
from benchmarks.peers.insight_script import compute_metrics
from scoring.lists import population_counts
from scoring.lists.staging import refresh_staging_views
from scoring.storage import Database
from tests.support import fetch_rows, fetch_value, write_settings

LABEL = "is_high_income"


def assert_views_match_pandas(workspace, population):
    with Database(workspace.path / "warehouse.duckdb") as db:
        if population_counts.materialize_population_counts(db):
            refresh_staging_views(db)
        assert_same_metrics(db, compute_metrics(population))


def build_column_strategy(cells, size):
    return st.lists(cells, min_size=size, max_size=size).filter(lambda values: set(values) != {None})


@st.composite
def draw_population(draw):
    size = draw(st.integers(2, 40))
    numbers = {
        "pets": st.none() | st.integers(0, 5),
        "balance": st.none() | st.integers(-4_000, 4_000).map(lambda quarters: quarters / 4),
        "miles": st.integers(0, 900),
    }
    categories = {
        "region": st.sampled_from([None, "east", "North", "west", "Île"]),
        "tier": st.sampled_from(["a", "b"]),
    }
    return pd.DataFrame(
        {name: pd.Series(draw(build_column_strategy(cells, size)), dtype=float) for name, cells in numbers.items()}
        | {name: draw(build_column_strategy(cells, size)) for name, cells in categories.items()}
        | {LABEL: [True, False, *draw(st.lists(st.booleans(), min_size=size - 2, max_size=size - 2))]}
    )


@settings(max_examples=10)
@given(draw_population())
def test_views_match_pandas_for_any_population(workspace, population):
    workspace.import_census(population, replace=True, label=LABEL)
    assert_views_match_pandas(workspace, population)


@pytest.mark.parametrize("values", [[1.5, 2, 2, 9], ["a", "b", "b", None]], ids=["a number", "a category"])
def test_views_match_pandas_for_single_column(workspace, values):
    population = pd.DataFrame({"only": values, LABEL: [True, False, True, False]})
    workspace.import_census(population, replace=True)
    assert_views_match_pandas(workspace, population)


def test_column_names_may_collide_with_sql_names(workspace, monkeypatch):
    monkeypatch.setattr(population_counts, "GROUPING_BATCH_SIZE", 3)
    rng = np.random.default_rng(0)
    names = ["select", "people", "number", "column_name", "label", "n0", "c1", "âge"]
    population = pd.DataFrame({name: rng.integers(0, 4, 60).astype(float) for name in names})
    population["people"] += 5 * population["select"]
    population["value"] = population["categories"] = rng.choice(["it's", '"x"; --', "$name"], 60)
    population[LABEL] = rng.random(60) < 0.4
    workspace.import_census(population, replace=True, label=LABEL)
    assert_views_match_pandas(workspace, population)


def test_constant_and_null_columns_have_zero_information(workspace):
    population = pd.DataFrame(
        {"rate": 0.1, "planet": "Earth", "miles": np.arange(31.0), LABEL: ["yes", "no"] * 15 + [None]}
    )
    # An import skips an empty column, but not one whose only value is in a rejected row.
    population.loc[30, ["pets", "tier"]] = 3, "gold"
    workspace.import_census(population, replace=True)
    constant_columns = ("rate", "planet", "pets", "tier")
    assert fetch_rows(
        workspace, "select distinct bits from insight.entropy where column_name in $names", names=constant_columns
    ) == [(0,)]
    assert (
        fetch_value(
            workspace,
            "select max(gain) from insight.information_gain where column_name in $names",
            names=constant_columns,
        )
        == 0
    )
    assert (
        fetch_value(
            workspace, "select count(value) from insight.associations where column_x in $names", names=constant_columns
        )
        == 0
    )
    moments = (
        "select skewness, mean, variance from insight.distributions where column_name != 'miles' order by mean desc"
    )
    assert fetch_rows(workspace, moments) == [(None, 0.1, 0), (None, pytest.approx(np.log1p(0.1)), 0)]
    null_counts_query = (
        "select not_recorded, distinct_values, most_common from insight.summary where column_name in ('pets', 'tier')"
    )
    assert fetch_rows(workspace, null_counts_query) == [(30, 0, None)] * 2
    assert "Nothing is recorded" in workspace.report("data").page.read_text(encoding="utf-8")


def test_variance_is_exact_for_large_offsets(workspace):
    population = pd.DataFrame({"stamp": 1e12 + np.array([1, 2, 3, 10]), LABEL: [False, False, True, True]})
    workspace.import_census(population, replace=True)
    assert fetch_value(workspace, "select variance from insight.distributions where transform = 'none'") == 12.5
    ratio = fetch_value(workspace, "select value from insight.associations where column_x = 'stamp'")
    assert ratio == pytest.approx(0.5**0.5)


def test_cached_counts_match_uncached_counts(workspace, monkeypatch):
    def rebuild_cache(db):
        db.execute("delete from staged.kept")
        refresh_staging_views(db)
        assert (
            population_counts.materialize_population_counts(db),
            population_counts.materialize_population_counts(db),
        ) == (True, False)
        refresh_staging_views(db)
        return db.fetch_column("select view_name from duckdb_views() where sql like '%FROM staged.kept_c%' order by 1")

    associations = "select round(value, 9) from insight.associations order by column_x, column_y"
    with Database(workspace.path / "warehouse.duckdb") as db:
        assert rebuild_cache(db) == ["census_correlations", "census_counts", "census_crosstabs"]
        cached = db.fetch_column(associations)
        monkeypatch.setattr(population_counts, "MAX_PAIRED_CELLS", 1_000)
        assert rebuild_cache(db) == ["census_counts"]
        assert db.fetch_column(associations) == cached


def test_views_reflect_population_changes(workspace):
    doctorates = "select people from insight.value_counts where value = 'Doctorate'"
    new_rows = workspace.sql(
        "select * exclude (source_id, line) from clean.census where education = 'Doctorate' limit 2"
    )
    workspace.import_census(new_rows.assign(age=101, education="Wizard", education_num=None, **{LABEL: [True, False]}))
    assert fetch_value(workspace, "select people from insight.summary where column_name = 'age'") == 32_563
    before = fetch_value(workspace, doctorates)
    write_settings(workspace, '[values.education]\nWizard = "Doctorate"')
    workspace.tree(max_depth=1)
    assert fetch_value(workspace, doctorates) == before + 2
