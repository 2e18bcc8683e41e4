"""`almoner sql` and `almoner status`."""

import csv
import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.cli import main
from tests.support import hash_workspace_files

EDGE_CASE_QUERY = (
    """select * from (values (1, '=1+1', -25.0, 'nan'::double), (2, 'a,"b"' || chr(10), null, 2)) t(n, "x y", d, f)"""
)


def test_csv_escapes_formulas_in_text_but_not_in_numbers(census_workspace, run_cli):
    output = run_cli(census_workspace, "sql", EDGE_CASE_QUERY, "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(output))) == [
        ["n", "x y", "d", "f"],
        ["1", "'=1+1", "-25.0", "nan"],
        ["2", 'a,"b"\n', "", "2.0"],
    ]


@settings(max_examples=20)
@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.tuples(*[st.text('a,"é\n \\')] * width), min_size=1)))
def test_csv_output_round_trips(census_workspace, table):
    values = ", ".join("(" + ", ".join(f"'{cell}'" for cell in row) + ")" for row in table)
    output = io.StringIO()
    census_workspace.write_sql(f"values {values}", output, "csv")
    assert list(map(tuple, csv.reader(io.StringIO(output.getvalue()))))[1:] == table


def test_result_is_streamed(census_workspace):
    """The result is too large to fit in memory."""
    command = [
        sys.executable,
        "-m",
        "scoring",
        "-w",
        census_workspace.path,
        "sql",
        "from range(10000000000000)",
        "--format",
        "csv",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert [process.stdout.readline() for _ in range(3)] == ["range\n", "0\n", "1\n"]
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("source_arguments", [[], ["-"], ["--file", "what-if.sql"]])
def test_script_is_read_from_file_or_stdin(trained_workspace, write_file, monkeypatch, source_arguments, encoding):
    script = "-- What if?\r\ncreate temp table t as select 'é' as who, 50 as age;\r\n"
    script += "select who, score > 0 as is_scored from models.score('t'); -- The end"
    monkeypatch.chdir(write_file(script.encode(encoding), "what-if.sql").parent)
    arguments = ["-w", str(trained_workspace.path), "sql", *source_arguments, "--format", "csv"]
    stdin_bytes = b"" if "--file" in source_arguments else script.encode(encoding)
    assert CliRunner().invoke(main, arguments, input=stdin_bytes).output == "who,is_scored\né,true\n"


def test_duplicate_or_undecodable_sql_is_rejected(census_workspace, run_cli, write_file):
    assert "in exactly one way" in run_cli(census_workspace, "sql", "select 1", "--file", write_file("select 2")).stderr
    assert "UTF-8" in run_cli(census_workspace, "sql", "--file", write_file(b"select '\xe9'")).stderr


def test_dataframe_parameters_are_registered_as_tables(trained_workspace):
    people = pd.DataFrame({"age": [20, 50, 60]})
    result = trained_workspace.sql("from models.score('people') where age < $below", people=people, below=55)
    assert list(result["age"]) == [20, 50]
    assert result["score"].is_monotonic_increasing


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["sql", "select 1", "--format", "csv"]])
def test_read_only_commands_import_no_heavy_library(census_workspace, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "scoring", "-w", census_workspace.path, *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "sklearn", "xgboost", "jinja2", "rich", "sqlalchemy"}


def test_json_is_valid_and_typed(census_workspace, run_cli):
    assert json.loads(run_cli(census_workspace, "sql", EDGE_CASE_QUERY, "--format", "json").stdout) == [
        {"n": 1, "x y": "=1+1", "d": -25, "f": None},
        {"n": 2, "x y": 'a,"b"\n', "d": None, "f": 2},
    ]


@pytest.mark.parametrize("count", [0, 120_000])
def test_results_are_complete_and_ordered(census_workspace, run_cli, count):
    output = run_cli(
        census_workspace, "sql", f"select range as n from range({count}) order by n desc;", "--format", "json"
    )
    assert [row["n"] for row in json.loads(output.stdout)] == list(reversed(range(count)))


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
@pytest.mark.parametrize(
    "statement",
    [
        "describe scores.latest",
        "select now() as donor_id -- why",
        "explain select 1 as donor_id",
        "-- Is 1 = 1?\nselect 1",
    ],
)
def test_row_returning_statements_print_in_every_format(census_workspace, run_cli, statement, output_format):
    result = run_cli(census_workspace, "sql", statement, "--format", output_format)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.strip()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("delete from meta.runs", "read-only"),
        ("copy (select 1) to '{path}/warehouse.duckdb' (format csv)", "disabled"),
        ("from scores.lates", "latest"),
        ("", "query"),
    ],
)
def test_failed_statement_reports_cause_and_changes_nothing(workspace, run_cli, statement, message):
    before = hash_workspace_files(workspace)
    result = run_cli(workspace, "sql", statement.format(path=workspace.path))
    assert result.exit_code == 1
    assert message in result.stderr
    assert hash_workspace_files(workspace) == before


def test_status_reports_lists(census_workspace, demo_workspace, run_cli):
    assert "No list yet" in run_cli(census_workspace, "status").stdout
    assert "List main: 16,281 donors" in run_cli(demo_workspace, "status").stdout
    assert json.loads(run_cli(demo_workspace, "status", "--json").stdout)["lists"][0]["donors"] == 16_281
