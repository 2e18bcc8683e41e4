"""Importing populations."""

import gzip
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from scoring import AlmonerError
from tests.support import fetch_rows, fetch_value, hash_workspace_files

ADULT_LINES = gzip.decompress(files("scoring.data").joinpath("adult.data.gz").read_bytes()).decode().splitlines()
HEADER = (
    "age,workclass,final weight,education_level,education.num,Marital Status,occupation,relationship,race,gender,"
    "capital-gain,capital-loss,hours-per-week,native-country,income"
)
CENSUS_QUERY = "select * exclude (source_id, line) from clean.census order by source_id, line"


def build_survey(row_count=3000):
    """Return a made-up survey in which salary depends on grade and debt."""
    generator = np.random.default_rng(0)
    grade = generator.choice(["01", "02", "None", "Sales"], row_count)
    debt = generator.integers(-50, 50, row_count)
    pay = 60_000 + 30_000 * (grade == "02") - 300 * debt + generator.normal(0, 5000, row_count).round()
    return pd.DataFrame(
        {
            "Person ID": range(row_count),
            "Occupation": grade,
            'Debt "net"': [f"(${-amount}.00)" if amount < 0 else f"${amount}.00" for amount in debt],
            "State": generator.choice(["MA", "TX"], row_count),
            "Ethnicity": generator.choice(["a", "b"], row_count),
            "Citizenship": generator.integers(1, 5, row_count),
            "Salary": pay,
        }
    )


def test_init_imports_adult_data_for_training_and_adult_test_as_holdout(census_workspace):
    counts = (
        "count(*), count_if(is_high_income), count_if(workclass = '?'), count_if(workclass = 'Private'), median(age)"
    )
    assert fetch_rows(census_workspace, f"select {counts} from clean.census") == [(32_561, 7841, 1836, 22_696, 37)]
    assert fetch_rows(census_workspace, "select count(*), count_if(is_high_income) from clean.held_out") == [
        (16_281, 3846)
    ]
    assert fetch_rows(census_workspace, "select rows_rejected, rows_skipped from clean.imports order by source_id") == [
        (0, 1),
        (0, 2),
    ]


def test_reformatted_census_parses_to_the_same_rows(workspace, census_workspace, write_file):
    labels = {"<=50K": ["<=50K.", "0", "no", " <=50k"], ">50K": [">50K.", "1", "Yes", " >50k"]}
    lines = [
        ";".join(
            [
                *("" if cell == "?" else cell.upper() if index == 6 else cell for index, cell in enumerate(cells)),
                labels[label][row % 4],
            ]
        )
        for row, (*cells, label) in enumerate(line.split(", ") for line in ADULT_LINES[:300])
    ]
    workspace.import_census(write_file("\n".join([HEADER.replace(",", ";"), *lines])), replace=True)
    assert fetch_rows(workspace, CENSUS_QUERY) == fetch_rows(census_workspace, f"{CENSUS_QUERY} limit 300")
    assert fetch_value(workspace, "select count(*) from clean.held_out") == 0
    assert workspace.train().figures["test"]["people"] == 60


def test_import_appends_to_population_and_rejects_invalid_labels(workspace, write_file):
    workspace.import_census(write_file("\n".join(ADULT_LINES[:200]), "first.data"), replace=True)
    [summary] = workspace.import_census(
        write_file("\n".join([HEADER, *ADULT_LINES[200:300], ADULT_LINES[300].replace("50K", "60K")]))
    )
    assert (summary.rows_loaded, fetch_value(workspace, "select count(*) from clean.census")) == (100, 300)
    [(line, reason)] = fetch_rows(workspace, "select line, reason from clean.rejects")
    assert (line, "60K" in reason) == (102, True)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([line for line in ADULT_LINES[:200] if "<=" in line], ["--replace"], "no one in it has a high income"),
        ([line for line in ADULT_LINES[:200] if ">" in line], [], "everyone in it has a high income"),
        (ADULT_LINES[:500], [], "500 of its 500 rows are in the population already"),
        ([], ["--replace"], "it is empty"),
        (["id,name,age", "1,Made Up,50"], ["--replace"], "no column was recognized as the high-income label"),
        (["age,income", "50,>50K", "20,<=50K"], [], "it lacks workclass"),
        (["age,salary", "50,90000", "20,10000"], ["--replace"], "give the threshold with --above"),
        (["age,salary", "50,90000"], ["--replace", "--label", "salry"], 'Did you mean "salary"'),
    ],
)
def test_invalid_census_fails_and_leaves_workspace_unchanged(workspace, write_file, run_cli, lines, options, message):
    before = hash_workspace_files(workspace)
    result = run_cli(workspace, "import", "census", write_file("\n".join(lines)), *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert hash_workspace_files(workspace) == before


def test_holdout_rows_cannot_be_imported_as_training_rows(workspace):
    with pytest.raises(AlmonerError, match="in the population already"):
        workspace.import_census(files("scoring.data").joinpath("adult.test.gz"))


def test_training_fails_with_too_few_rows(workspace, write_file):
    workspace.import_census(write_file("\n".join(ADULT_LINES[:12])), replace=True)
    with pytest.raises(AlmonerError, match="5 high earners and 7 others"):
        workspace.train()


def test_custom_population_preserves_its_columns_and_values(scored_workspace, write_file):
    survey = build_survey()
    scored_workspace.import_census(
        write_file(survey.to_csv(index=False), "survey.csv"), replace=True, label="salary", above=75_000
    )
    with pytest.raises(AlmonerError, match="has changed since it was scored"):
        scored_workspace.report()
    assert fetch_rows(scored_workspace, "select distinct occupation from clean.census order by 1") == [
        (grade,) for grade in ("01", "02", "None", "Sales")
    ]
    assert fetch_value(scored_workspace, "select min(debt_net) from clean.census") == -50
    assert (
        fetch_value(scored_workspace, "select count_if(is_high_income) from clean.census")
        == (survey.Salary > 75_000).sum()
    )
    gains = "select column_name from insight.information_gain where split_kind = 'best_binary' order by gain desc"
    assert fetch_rows(scored_workspace, gains)[:2] == [("occupation",), ("debt_net",)]

    scored_workspace.import_list(survey.head(500), accept=True)
    model = scored_workspace.score().model
    assert [feature.name for feature in model.features] == ["occupation", "debt_net", "census_state"]
    assert model.protected_left_out == ["ethnicity", "citizenship"]
    assert model.figures["test"]["auc"] > 0.95
    page = scored_workspace.report().page.read_text()
    assert "is over 75,000" in page
    assert "1994" not in page
