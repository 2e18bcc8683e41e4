"""The insight views give the numbers of the ID3 study and of the CharityML study."""

import pytest

from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value

COMPLETE_ROWS = """
    select * exclude (source_id, line) from (from clean.census union all from clean.held_out)
    where '?' not in (workclass, occupation, native_country)"""

MEDIAN_GAINS = {
    "marital_status": 0.1114272573715438,
    "education_num": 0.06501298413277423,
    "relationship": 0.04736241665026941,
    "age": 0.047028661304691965,
    "hours_per_week": 0.04062246867123487,
    "occupation": 0.0015822303843424645,
    "workclass": 0.006810984054396618,
    "native_country": 0.0001345734449585967,
    "race": 0,
    "sex": 0,
}
MULTIWAY_GAINS = {
    "marital_status": 0.156527865,
    "relationship": 0.165365758,
    "occupation": 0.092922484,
    "workclass": 0.021571590,
    "native_country": 0.008695342,
    "race": 0.008377946,
    "sex": 0.037171387,
}
LABEL_BITS = 0.7963839552022132


@pytest.fixture(scope="module")
def charity_ml(census_workspace, tmp_path_factory):
    """A workspace of the CharityML study's complete rows, built as docs/insight.md describes."""
    directory = tmp_path_factory.mktemp("charity_ml")
    workspace = copy_workspace(census_workspace, directory / "workspace")
    with (directory / "complete.csv").open("w", newline="") as file:
        workspace.write_sql(COMPLETE_ROWS, file, "csv")
    workspace.import_census(directory / "complete.csv", replace=True)
    return workspace


def fetch_gains(workspace, kind):
    return dict(
        fetch_rows(workspace, "select column_name, gain from insight.information_gain where split_kind = $k", k=kind)
    )


def test_value_counts_match_id3_study(census_workspace):
    counts = {
        (name, text): row_count
        for name, text, _, row_count, _ in fetch_rows(census_workspace, "from insight.value_counts")
    }
    assert (counts["workclass", "?"], counts["workclass", "Private"]) == (1_836, 22_696)
    assert (counts["is_high_income", "true"], counts["age", "37"]) == (7_841, 858)
    summary = census_workspace.sql("from insight.summary").set_index("column_name")
    assert set(summary["people"]) == {32_561}
    assert summary.loc["age", "median"] == 37
    assert summary.loc["workclass", ["unknown", "most_common", "distinct_values"]].tolist() == [1_836, "Private", 9]
    assert "fnlwgt" not in summary.index


def test_label_entropy_matches_study(census_workspace):
    bits = fetch_value(census_workspace, "select bits from insight.entropy where column_name = 'is_high_income'")
    assert bits == pytest.approx(LABEL_BITS, abs=1e-13)


def test_median_gains_match_study(census_workspace):
    actual = fetch_gains(census_workspace, "median")
    assert {name: actual[name] for name in MEDIAN_GAINS} == pytest.approx(MEDIAN_GAINS, abs=1e-14)
    assert max(actual, key=actual.get) == "marital_status"


def test_multiway_gain_is_mutual_information(census_workspace):
    conditional_bits = dict(fetch_rows(census_workspace, "select column_name, bits from insight.conditional_entropy"))
    for actual in (
        fetch_gains(census_workspace, "multiway"),
        dict(fetch_rows(census_workspace, "from insight.mutual_information")),
        {name: LABEL_BITS - bits for name, bits in conditional_bits.items()},
    ):
        assert {name: actual[name] for name in MULTIWAY_GAINS} == pytest.approx(MULTIWAY_GAINS, abs=1e-9)


def test_study_workclass_gain_requires_sorting_unknown_last(census_workspace, workspace):
    population = census_workspace.sql(
        "select replace(workclass, '?', 'Unsaid') as employer, is_high_income from clean.census"
    )
    workspace.import_census(population, replace=True)
    assert fetch_gains(workspace, "median")["employer"] == pytest.approx(0.0013883016155813444, abs=1e-14)


def test_moments_match_study_before_and_after_log1p(charity_ml):
    actual = {row[:2]: row[2:] for row in fetch_rows(charity_ml, "from insight.distributions")}
    for key, (skewness, mean, variance) in {
        ("capital_loss", "none"): (4.516154, 88.595418, 163985.81018),
        ("capital_loss", "log1p"): (4.271053, 0.355489, 2.54688),
        ("capital_gain", "none"): (11.788611, 1101.430344, 56345246.60480),
        ("capital_gain", "log1p"): (3.082284, 0.740759, 6.08362),
    }.items():
        assert actual[key][:2] == pytest.approx((skewness, mean), abs=1e-6)
        assert actual[key][2:] == pytest.approx((variance, 45_222), abs=3e-5)


def test_associations_match_study(charity_ml):
    actual = {row[:3]: row[3] for row in fetch_rows(charity_ml, "from insight.associations")}
    expected = {
        ("age", "marital_status", "correlation_ratio"): 0.5643,
        ("age", "relationship", "correlation_ratio"): 0.4593,
        ("age", "is_high_income", "correlation_ratio"): 0.2370,
        ("education_num", "occupation", "correlation_ratio"): 0.5694,
        ("education_num", "is_high_income", "correlation_ratio"): 0.3328,
        ("is_high_income", "marital_status", "theils_u"): 0.1953,
        ("is_high_income", "relationship", "theils_u"): 0.2053,
        ("is_high_income", "occupation", "theils_u"): 0.1128,
        ("relationship", "marital_status", "theils_u"): 0.4895,
    }
    assert {key: actual[key] for key in expected} == pytest.approx(expected, abs=5e-5)
    assert len({frozenset(key[:2]) for key in actual}) == 14 * 13 / 2


def test_redundant_pairs_match_study_and_report_loss(charity_ml):
    pairs = fetch_rows(charity_ml, "select keep_column, drop_column, share_lost from insight.redundant_pairs")
    lost_fractions = {(keep, drop): fraction for keep, drop, fraction in pairs}
    assert lost_fractions.pop(("education_num", "education")) == 0
    assert {drop for _, drop in lost_fractions} == {"marital_status", "relationship", "occupation"}
    assert lost_fractions["relationship", "marital_status"] < 0.05 < 0.5 < lost_fractions["age", "marital_status"]


def test_dictionary_describes_every_column(census_workspace):
    entries = census_workspace.sql("from insight.dictionary order by position").set_index("column_name")
    assert set(entries.index) == set(
        census_workspace.sql("select * exclude (source_id, line) from clean.census limit 0")
    )
    assert entries["meaning"].str.endswith(".").all()
    allowed = entries.loc[["age", "capital_gain", "fnlwgt", "sex", "is_high_income"], "allowed"]
    assert allowed.tolist() == ["1 to 120", "0 or more", "any number", "Female, Male", "true or false"]
    assert len(entries.loc["native_country", "allowed_values"]) == 42
