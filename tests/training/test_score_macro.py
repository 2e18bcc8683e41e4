"""models.score, in plain DuckDB on the published copy."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import AlmonerError
from scoring.lists.feature_encoding import build_encoding_sql, to_feature_arrays
from scoring.pipeline import schema
from scoring.storage import Database
from scoring.training.predictor_storage import load_predictor
from scoring.training.registry import load_model
from tests.support import fetch_rows, fetch_value

MISMATCH_QUERY = """
    select count(*) filter (where not coalesce(abs(called.score - latest.score) < 1e-5, false)
        or called.basis != latest.basis or called.model_id != latest.model_id), count(*)
    from (from {} where score is not null) as called full join {}scores.latest using (list_name, donor_id)"""


def assert_macro_matches_latest(workspace):
    """Assert that models.score equals scores.latest for every donor, and return the number of scored donors."""
    [(mismatch_count, scored_count)] = fetch_rows(workspace, MISMATCH_QUERY.format("models.score('clean.donors')", ""))
    assert mismatch_count == 0
    return scored_count


def compute_macro_score(workspace, select, options=""):
    return fetch_value(workspace, f"create temp table t as {select}; select score from models.score('t'{options})")


@pytest.fixture(scope="module")
def published_db(demo_workspace):
    with Database((demo_workspace.path / "published" / "latest.duckdb").resolve(), read_only=True) as db:
        yield db


def test_macro_matches_the_batch_scorer(demo_workspace):
    assert assert_macro_matches_latest(demo_workspace) >= 16_281


def build_edge_case_strategy(db, model, feature):
    if feature.vocabulary is not None:
        return st.sampled_from([*feature.vocabulary, None, "", "Never seen", feature.vocabulary[-1].upper()])
    splits = "select low from models.bins where model_id = $id and column_name = $name and isfinite(low)"
    edges = np.array(db.fetch_column(splits, id=model.model_id, name=feature.name), np.float32)
    # The last two are doubles on either side of a bin edge that round to the edge as floats.
    boundary_values = [edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)]
    boundary_values += [edges.astype(float) * (1 + step) for step in (1e-10, -1e-10)]
    return st.sampled_from(np.concatenate(boundary_values).tolist()) | st.floats(width=32) | st.none()


@settings(max_examples=15)
@given(st.data())
def test_macro_matches_at_bin_edges_and_on_null_and_unseen_values(published_db, data):
    model = load_model(
        published_db, published_db.fetch_value("select model_id from models.in_use where list_name = 'main'")
    )
    inputs = {
        feature.name: pa.array(
            data.draw(st.lists(build_edge_case_strategy(published_db, model, feature), min_size=40, max_size=40)),
            pa.float64() if feature.vocabulary is None else pa.string(),
        )
        for feature in model.features
    }
    with published_db.register_table("people", pa.table(inputs)):
        columns = to_feature_arrays(
            published_db.fetch_arrow(f"select {build_encoding_sql(model.features)} from people"), inputs
        )
        actual = published_db.fetch_column("select score from models.score('people')")
    is_all_null = np.all([column.is_null() for column in inputs.values()], axis=0)
    expected = np.where(is_all_null, np.nan, load_predictor(published_db, model).predict(columns))
    np.testing.assert_allclose(np.array(actual, float), expected, atol=1e-5, rtol=0)


def test_macro_works_read_only_and_attached_under_another_name(demo_workspace):
    latest = demo_workspace.path / "published" / "latest.duckdb"
    with duckdb.connect(latest, read_only=True) as connection:
        connection.execute("create temp view older as select * replace (age + 10 as age) from clean.donors")
        assert connection.sql("select count(score) from models.score('older')").fetchall()[0][0] >= 16_281
    with duckdb.connect() as connection:
        connection.execute(f"attach '{latest}' as charity (read_only)")
        statement = MISMATCH_QUERY.format("charity.models.score('charity.clean.donors')", "charity.")
        assert connection.sql(statement).fetchall()[0][0] == 0


@pytest.mark.parametrize("age", ["50 as age", "50.0 as age", "50::tinyint as AGE", "'50' as age"])
def test_input_table_requires_only_the_model_columns(trained_workspace, age):
    expected = fetch_value(trained_workspace, "select score from scores.latest")
    assert compute_macro_score(trained_workspace, f"select {age}") == pytest.approx(expected, abs=1e-5)


def test_macro_preserves_columns_and_row_order_and_replaces_the_score_column(trained_workspace):
    frame = trained_workspace.sql(
        "create temp table t as select 'old' as Score, 5000 - range as n, 17 + range % 60 as age from range(5000);"
        "from models.score('t')"
    )
    assert list(frame.columns) == ["n", "age", "score", "basis", "model_id"]
    assert frame["n"].is_monotonic_decreasing
    assert frame["score"].between(0, 1).all()


def test_score_is_null_for_profiling_refusals_and_all_null_rows(charity):
    charity.workspace.import_list(
        charity.write_csv([("id", "age", "do not profile"), (1, 50, ""), (2, 50, "Y"), (3, "", "")], "a.csv")
    )
    charity.workspace.score()
    actual = "select donor_id, score is not null from models.score('clean.donors') order by 1"
    assert fetch_rows(charity.workspace, actual) == [("1", True), ("2", False), ("3", False)]


def test_as_list_and_with_model_override_the_model_of_the_list(charity):
    workspace = charity.workspace
    workspace.import_list(charity.write_csv([("id", "hours per week"), (1, 60)], "b.csv"), "Jo's")
    other_model_id = workspace.score("Jo's").model.model_id
    assert assert_macro_matches_latest(workspace) == 2
    by_age, by_hours = (
        score for (score,) in fetch_rows(workspace, "select score from scores.latest order by list_name desc")
    )
    assert abs(by_age - by_hours) > 1e-3
    select = "select 50 as age, 60 as hours_per_week"
    assert compute_macro_score(workspace, select) == pytest.approx(by_age, abs=1e-5)
    for options in (", as_list := 'Jo''s'", f", with_model := '{other_model_id}'"):
        assert compute_macro_score(workspace, f"{select}, 'main' as list_name", options) == pytest.approx(
            by_hours, abs=1e-5
        )
    assert compute_macro_score(workspace, "select 60 as hours_per_week, 'Jo''s' as list_name") == pytest.approx(
        by_hours, abs=1e-5
    )


@pytest.mark.parametrize(
    ("select", "options", "message"),
    [
        ("select 50 as agee", "", "has no column age. The model reads age"),
        ("select 50 as age", ", as_list := 'mian'", "one of the lists: main"),
        ("select 50 as age", ", with_model := 'best'", "a model in use: scorecard-"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(trained_workspace, select, options, message):
    with pytest.raises(AlmonerError, match=message):
        compute_macro_score(trained_workspace, select, options)


def test_macro_is_regenerated_after_training_and_escapes_categories(workspace, write_file):
    with pytest.raises(AlmonerError, match="no model yet"):
        workspace.sql("select count(*) from models.score('clean.donors')")
    categories = ["it's", "x'); select error('run'); --", 'say ""hi"", [ok]', "Žižkov\\"]
    lines = [f'"{categories[index % 4]}",{index % 50},{int(index % 4 * 2 + index % 7 > 6)}' for index in range(1200)]
    workspace.import_census(
        write_file("\n".join(["Jo's word,score,rich", *lines]), "own.csv"), replace=True, label="rich"
    )
    workspace.train()
    scores = "select count(distinct round(score, 2)) from models.score('clean.census')"
    assert fetch_value(workspace, scores) >= 4
    workspace.import_list(
        write_file("\n".join(["Jo's word,score,id", *(f"{line}{index}" for index, line in enumerate(lines))]))
    )
    workspace.score()
    assert assert_macro_matches_latest(workspace) == 1200


def test_promoted_model_without_a_sql_form_raises_an_error(charity):
    workspace, statement = charity.workspace, "select max(score) from models.score('clean.donors')"
    with duckdb.connect(workspace.path / "warehouse.duckdb") as connection:
        connection.execute("insert into models.promotions values (1, null, 'naive_bayes', '{}', null, null)")
    workspace.score()
    with pytest.raises(AlmonerError, match="naive_bayes, has no SQL form"):
        workspace.sql(statement)
    workspace.promote("scorecard")
    with pytest.raises(AlmonerError, match=r"naive_bayes-\w+ has no SQL form"):
        workspace.sql(statement)
    workspace.score()
    assert assert_macro_matches_latest(workspace) == 1


def test_macro_is_not_reinstalled_while_the_model_is_unchanged(charity, monkeypatch):
    installed_names, install_definition = [], schema.install_definition

    def record_installation(db, name, text):
        installed_names.append(name)
        install_definition(db, name, text)

    monkeypatch.setattr(schema, "install_definition", record_installation)
    charity.import_and_score("1,Made Up,1 Made St", "2,Also Made Up,2 Made St,30")
    assert "models.score" not in installed_names
    assert assert_macro_matches_latest(charity.workspace) == 2
    charity.workspace.import_list(charity.write_csv([("id", "hours per week"), (1, 60)], "b.csv"), "other")
    charity.workspace.score("other")
    assert "models.score" in installed_names
