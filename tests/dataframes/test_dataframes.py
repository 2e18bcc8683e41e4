"""The Python API's DataFrames, and scoring one without importing it."""

import inspect
import pickle

import click
import numpy as np
import pandas as pd
import pytest

from scoring import AlmonerError, Workspace
from scoring.cli import main
from scoring.dataframes import local
from scoring.dataframes.scoring_plan import build_scoring_plan
from tests.conftest import copy_workspace
from tests.e2e.test_docs import extract_code_blocks
from tests.frames import ERASED_IDS, FRAME, RECOMMENDED_IDS, UNPROFILED_IDS, create_workspace_with_suppressions
from tests.support import fetch_rows, hash_workspace_files, write_settings
from tests.targets.test_appeal_responses import response_workspace  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:In the column")


@pytest.fixture(scope="module")
def suppression_workspace(trained_workspace, tmp_path_factory):
    return create_workspace_with_suppressions(trained_workspace, tmp_path_factory.mktemp("suppressions"))


def assert_scores_match_import(workspace, frame, predicted):
    """Assert that `predicted` equals the scores of `frame` once imported. The first column of `frame` is the id."""
    workspace.import_list(frame, accept=True)
    workspace.score()
    imported = workspace.sql("select donor_id, score, is_recommended, basis, model_id from scores.latest")
    scored = predicted.assign(donor_id=frame.iloc[:, 0]).dropna(subset=["score", "donor_id"]).drop_duplicates()
    imported = imported[~imported["donor_id"].str.startswith("auto-")]
    assert sorted(scored[imported.columns].values.tolist()) == sorted(imported.values.tolist())


def test_every_command_has_its_method():
    def list_command_names(group, prefix=""):
        for name, command in group.commands.items():
            yield from list_command_names(command, f"{name}_") if isinstance(command, click.Group) else [prefix + name]

    methods = [
        {"init": "create"}.get(name, name).replace("-", "_") for name in list_command_names(main) if name != "demo"
    ]
    assert len(methods) > 20
    assert [name for name in methods if not inspect.getdoc(getattr(Workspace, name, None))] == []


def test_scores_and_letters_return_dataframes(charity):
    charity.import_and_score("1,Ann Madeup,1 Oak St,20", "2,Bo Notreal,2 Elm St", "3,Cy Made,3 Ash St,")
    scores = charity.workspace.scores()
    assert (list(scores["donor_id"]), list(scores["score"].isna())) == (["2", "1", "3"], [False, False, True])
    charity.workspace.select("spring", letters=5)
    charity.import_suppressions("id", "1")
    assert list(charity.workspace.letters("spring")["addressee"]) == ["Bo Notreal"]
    with pytest.raises(AlmonerError, match='Did you mean "spring"'):
        charity.workspace.letters("sprung")
    with pytest.raises(AlmonerError, match='no list called "mian"'):
        charity.workspace.scores("mian")


@pytest.mark.parametrize("partition_rows", [3, 1000])
def test_suppressions_apply_across_partitions(suppression_workspace, tmp_path, monkeypatch, partition_rows):
    monkeypatch.setattr(local, "PARTITION_ROWS", partition_rows)
    workspace = copy_workspace(suppression_workspace, tmp_path / "copy")
    predicted, ids = workspace.predict(FRAME), FRAME["Donor ID"]
    assert list(ids[predicted["is_recommended"]]) == RECOMMENDED_IDS
    assert list(ids[predicted["unscored_reason"] == "asked not to be profiled"]) == UNPROFILED_IDS
    assert list(ids[predicted["unscored_reason"] == "erased on request"]) == ERASED_IDS
    assert predicted["score"].isna().equals(predicted["unscored_reason"].notna())
    assert_scores_match_import(workspace, FRAME, predicted)


def test_typed_cells_and_nulls_score_the_same_as_an_import(scored_workspace, monkeypatch):
    monkeypatch.setattr(local, "PARTITION_ROWS", 700)
    frame = pd.read_csv(scored_workspace.path / "exports" / "made-up-donors.csv", nrows=2000)
    frame = frame[["donor_id", "education", "education_num", "marital_status"]].astype({"education": "category"})
    # Either education column fills the other's nulls, and all the nulls are in the first partitions.
    frame.loc[:999, "education_num"] = np.nan
    frame.loc[600:1199, "education"] = np.nan
    frame.loc[990:1010, "marital_status"] = "?!"
    with pytest.warns(UserWarning, match='In the column "marital_status", 21 cells are unmapped'):
        predicted = scored_workspace.predict(frame)
    assert predicted["score"].isna().sum() == 10
    assert_scores_match_import(scored_workspace, frame, predicted)


def test_predict_preserves_the_index_and_does_not_modify_the_workspace(trained_workspace):
    expected = hash_workspace_files(trained_workspace)
    frame = pd.DataFrame({"age": [50, 20, 50]}, index=["b", "a", "b"])
    predicted = trained_workspace.predict(frame)
    assert predicted.index.equals(frame.index)
    assert list(predicted["is_recommended"]) == [True, False, True]
    assert hash_workspace_files(trained_workspace) == expected


def test_predict_is_unaffected_by_duckdb_1_format_and_user_views(suppression_workspace, tmp_path):
    workspace = copy_workspace(suppression_workspace, tmp_path / "copy")
    write_settings(workspace, "[published]\nfor_duckdb_1 = true")
    (workspace.path / "views").mkdir()
    (workspace.path / "views" / "names.sql").write_text("select full_name from clean.donors")
    workspace.publish()
    assert list(FRAME["Donor ID"][workspace.predict(FRAME)["is_recommended"]]) == RECOMMENDED_IDS


def test_custom_population_and_family_score_the_same_as_an_import(workspace):
    rng = np.random.default_rng(0)
    population = pd.DataFrame({"Years here": rng.integers(0, 30, 400), "Home": rng.choice(["Own", "Rent"], 400)})
    is_high = rng.random(400) < population["Years here"] / 30
    workspace.import_census(population.assign(rich=is_high), replace=True, label="rich")
    workspace.compare(budget=0, rows=100)
    workspace.promote("logistic_regression")
    frame = population.head(20).rename(index=str).reset_index(names="id")
    predicted = workspace.predict(frame)
    assert predicted["model_id"][0].startswith("logistic_regression")
    assert_scores_match_import(workspace, frame, predicted)


def test_predict_uses_the_champion_after_a_failed_challenge(charity):
    workspace, frame = charity.workspace, pd.DataFrame({"age": [50]})
    [champion] = workspace.predict(frame)["model_id"]
    train, test = (
        workspace.sql(f"select * exclude (source_id, line) from clean.{name}") for name in ("census", "held_out")
    )
    workspace.import_census(train.assign(is_high_income=~train.is_high_income).head(2000), held_out=test, replace=True)
    workspace.score()
    assert workspace.predict(frame)["model_id"][0] == champion != workspace.predict(frame, "other")["model_id"][0]


def test_predict_warns_that_the_response_model_is_not_used(response_workspace):  # noqa: F811
    with pytest.warns(UserWarning, match="These are census scores"):
        assert list(response_workspace.predict(pd.DataFrame({"age": [50]}))["basis"]) == ["census"]


def test_predict_applies_changed_settings_immediately(charity):
    (charity.workspace.path / "stop.csv").write_text("id\n2\n")
    toml = 'locale = "en_GB"\n[lists.bought.columns]\ndonor_id = "Key"\n[suppressions]\nfiles = ["stop.csv"]'
    write_settings(charity.workspace, toml)
    frame = pd.DataFrame({"Key": [1.0, 2.0], "DOB": "03/04/1975"})
    assert list(charity.workspace.predict(frame, "bought")["is_recommended"]) == [True, False]


@pytest.mark.parametrize(
    "columns",
    [
        {"id": [1, 2], "DOB": ["03/04/1961", "05/06/1970"]},
        {"id": range(9), "workclass": [*"4444444", "Private", "Self-employed"]},
        {"age": [30], "Age (years)": [40]},
        {"colour": ["red"]},
        {"age": []},
    ],
)
def test_invalid_input_raises_the_same_error_as_an_import(charity, columns):
    with pytest.raises(AlmonerError) as import_error:
        charity.workspace.import_list(pd.DataFrame(columns))
    with pytest.raises(AlmonerError) as predict_error:
        charity.workspace.predict(pd.DataFrame(columns))
    assert str(predict_error.value) == str(import_error.value).replace("imported", "scored")


@pytest.mark.parametrize("columns", [{"id": [1]}, {"id": [1], "age": [None]}])
def test_frame_without_features_is_rejected(trained_workspace, columns):
    with pytest.raises(AlmonerError, match="DataFrame: it has nothing to score by"):
        trained_workspace.predict(pd.DataFrame(columns))


def test_partition_tasks_contain_no_personal_data_from_the_workspace(suppression_workspace):
    class RecordingPartitionSet(local.LocalPartitionSet):
        def encode_partitions(self, encoder):
            encoders.append(encoder)
            return super().encode_partitions(encoder)

    encoders = []
    scorer = build_scoring_plan(suppression_workspace._paths, print, RecordingPartitionSet(FRAME), "main", None).scorer
    [encoder] = encoders
    assert "Sex" not in encoder.required_headers
    assert fetch_rows(
        suppression_workspace, "select count(*) from outreach.suppressions where full_name = 'Uma Qwert'"
    ) == [(1,)]
    for rules in (encoder.rules, scorer.rules):
        with rules.open_database() as db:
            tables = db.fetch_column("select schema_name || '.' || table_name from duckdb_tables()")
            contents = str([db.fetch_rows(f"from {table}") for table in tables]) + str(
                db.fetch_rows("from duckdb_views()")
            )
        assert not any(word in contents for word in ("Qwert", "Hal", "Oak", str(suppression_workspace.path)))
    assert encoder.erasure_key.encode() not in pickle.dumps(scorer)


def test_documentation_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec("".join(extract_code_blocks("docs/python.md", "python")), namespace)
    assert list(namespace["workspace"].letters("spring")["donor_id"]) == ["a", "c"]
    assert list(namespace["workspace"].predict(namespace["prospects"])["is_recommended"]) == [False, True]
    assert namespace["model"].n_trees_ in (10, 40)


CELLS = {
    "id": [None, *"123456"],
    "name": [None, "Ann Madeup", "A. Madeup", "Bo Madeup"],
    "address": [None, "1 Oak St", "1 oak street", "Flat 2, 1 Oak St", "2 Elm St"],
    "opt out": [None, None, None, "Y"],
    "do not profile": [None] * 7 + ["Y"],
}


@pytest.mark.parametrize("seed", range(6))
def test_predict_suppresses_every_donor_that_an_import_suppresses(charity, monkeypatch, seed):
    monkeypatch.setattr(local, "PARTITION_ROWS", 5)
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.choice(np.array(cells, object), 9) for name, cells in CELLS.items()})
    frame = frame.drop(columns=[[], ["id"], ["id", "name"]][seed % 3]).assign(age=50)
    predicted = charity.workspace.predict(frame)
    charity.workspace.import_list(frame, accept=True)
    imported = charity.workspace.sql(
        "select line - 1 as row_index, is_mailable, is_profiling_refused from clean.donors"
    )
    actual = imported.join(predicted, on="row_index")
    assert not actual["is_recommended"][~actual["is_mailable"]].any()
    assert actual["score"][actual["is_profiling_refused"]].isna().all()
    if "id" not in frame:
        assert actual["is_recommended"].equals(actual["is_mailable"] & ~actual["is_profiling_refused"])
