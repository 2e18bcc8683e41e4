"""Eligibility, net revenue and rank each have one definition, which every path uses. All donors are made up."""

import re
from importlib.resources import files

import duckdb
import pandas as pd
import pytest

from scoring.lists import parse_keys
from scoring.storage import data_files, placeholders, views, word_lists
from tests.conftest import copy_workspace
from tests.support import fetch_rows, fetch_value, write_settings
from tests.targets.test_appeal_responses import OUTCOME_HEADERS, build_current_list, simulate_appeal

DONORS = pd.DataFrame(
    [
        ("1", "Ann Madeup", "1 Oak St", 50, ""),
        ("2", "Bo Notreal", "2 Elm St", 50, "Year End Only"),
        ("3", "Cy Notreal", "3 Ash St", 50, "Do not mail"),
        ("4", "Di Notreal", "4 Yew St", 50, "Do not profile"),
        ("5", "Ed Madeup", "1 Oak St", 20, "Year End Only"),
    ],
    columns=["id", "name", "address", "age", "solicit code"],
)
NEEDS_REVIEW = b"""
[[reasons]]
reason = "needs_review"
step = "needs review"
meaning = "Needs review"
blocks = "contact"
is_permanent = false
"""
CACHED_FUNCTIONS = (
    data_files.read_data_files,
    data_files.hash_data_files,
    word_lists.load_word_lists,
    placeholders._build_expansions,
    views.compute_bundled_fingerprint,
    parse_keys._hash_bundled_rules,
)


@pytest.fixture
def patch_data_files():
    """Replace the content of bundled data files, as a new release would."""

    def clear_caches(functions):
        for function in functions:
            function.cache_clear()

    def patch_contents(contents):
        data_files.read_data_files().update(contents)
        clear_caches(CACHED_FUNCTIONS[1:])

    yield patch_contents
    clear_caches(CACHED_FUNCTIONS)


@pytest.fixture(scope="module")
def response_workspace(trained_workspace, tmp_path_factory):
    """A list with both bases and every exclusion step. Shared: do not change it."""
    workspace = copy_workspace(trained_workspace, tmp_path_factory.mktemp("response") / "workspace")
    workspace.import_results(simulate_appeal(), *OUTCOME_HEADERS)
    donors = build_current_list()
    addresses = [f"{min(index, len(donors) - 20) + 1} Oak St" if index != 30 else None for index in range(len(donors))]
    codes = {31: "Deceased", 32: "Do not mail", 33: "Do not profile"}
    solicit_codes = [codes.get(index) for index in range(len(donors))]
    workspace.import_list(donors.assign(Name="Made Up" + donors.ID, Address=addresses, Restrictions=solicit_codes))
    workspace.score()
    return workspace


def replace_macro(workspace, definition):
    """Replace a macro in the warehouse. The next command publishes it."""
    with duckdb.connect(workspace.path / "warehouse.duckdb") as connection:
        connection.execute(f"create or replace macro {definition}")


def query_ids(workspace, statement):
    return [donor_id for (donor_id,) in fetch_rows(workspace, statement)]


def read_write_back(workspace):
    workspace.write_back(workspace.path / "scores.csv")
    return pd.read_csv(workspace.path / "scores.csv", dtype={"donor_id": str})


def assert_recommended_on_every_path(workspace, expected_ids):
    assert workspace.score().recommended == len(expected_ids)
    assert query_ids(workspace, "select donor_id from scores.latest where is_recommended order by 1") == expected_ids
    assert query_ids(workspace, "select donor_id from outreach.draft order by 1") == expected_ids
    assert sorted(read_write_back(workspace).query("is_recommended").donor_id) == expected_ids
    assert list(DONORS.id[workspace.predict(DONORS).is_recommended]) == expected_ids
    assert [donor_id for donor_id in DONORS.id if workspace.why(donor_id)[0].standing["is_recommended"]] == expected_ids
    workspace.select("check")
    assert sorted(workspace.letters("check").donor_id) == expected_ids


def test_a_new_suppression_reason_needs_only_a_data_file_entry(charity, patch_data_files):
    workspace = charity.workspace
    write_settings(workspace, "[outreach]\nrest_days = 0")
    workspace.import_list(DONORS)
    workspace.score()
    assert charity.select_and_export("earlier") == {"1": "Ann and Ed Madeup", "2": "Bo Notreal"}

    contents = data_files.read_data_files()
    rule = b'rules = [\n    ["needs_review", "year end only"],'
    patch_data_files(
        {
            "suppression_reasons.toml": contents["suppression_reasons.toml"] + NEEDS_REVIEW,
            "consent.words.toml": contents["consent.words.toml"].replace(b"rules = [", rule),
        }
    )
    assert_recommended_on_every_path(workspace, ["1"])
    expected_steps = {"2": "needs review", "3": "opted out", "4": "not profiled", "5": "needs review"}
    assert dict(fetch_rows(workspace, "select donor_id, step from outreach.exclusions")) == expected_steps
    waterfall = "select step, removed from outreach.waterfall where campaign = 'check' and removed order by position"
    assert fetch_rows(workspace, waterfall) == [("opted out", 1), ("not profiled", 1), ("needs review", 2)]
    for campaign in ("earlier", "check"):
        assert [letter["addressee"] for letter in charity.export_campaign(campaign)] == ["Ann Madeup"]
    assert query_ids(workspace, "select donor_id from outreach.suppressed order by 1") == ["3", "4"]


@pytest.mark.parametrize(
    ("definition", "expected_ids"),
    [
        ("outreach.may_be_contacted(reasons) as true", ["1", "2", "3"]),
        ("outreach.is_recommended(score, threshold, is_eligible, expected_net := null) as is_eligible and score < 0.1",
         ["5"]),
    ],
)  # fmt: skip
def test_every_path_uses_a_replaced_predicate(charity, definition, expected_ids):
    replace_macro(charity.workspace, definition)
    charity.workspace.import_list(DONORS)
    assert_recommended_on_every_path(charity.workspace, expected_ids)


def test_every_net_amount_uses_the_net_revenue_macro(response_workspace, tmp_path):
    workspace = copy_workspace(response_workspace, tmp_path / "workspace")
    replace_macro(workspace, "giving.net_revenue(revenue, letter_count, cost_per_letter) as revenue + letter_count")
    selection = workspace.select("spring", control=0.2)
    assert selection.expected_net == pytest.approx(selection.expected_revenue + selection.by_results)
    for relation in ("scores.latest", "scores.history", "outreach.standing"):
        differences = f"select distinct round(expected_net - expected_gift, 4) from {relation} where expected_gift > 0"
        assert fetch_rows(workspace, differences) == [(1,)]
    assert read_write_back(workspace).expected_net.min() >= 1
    assert fetch_value(workspace, "select count(*) from outreach.exclusions where step = 'loses money'") == 0
    assert fetch_value(workspace, "select net from giving.returns") == selection.letters
    assert fetch_value(workspace, "select added_net from giving.lifts") == selection.letters
    assert fetch_value(workspace, "select max(net) from giving.profit_curve") == selection.letters


def test_every_ranking_uses_the_priority_macro(response_workspace, tmp_path):
    workspace = copy_workspace(response_workspace, tmp_path / "workspace")
    replace_macro(workspace, "outreach.priority(score, expected_net, threshold := 0) as -score::double")
    workspace.select("spring", letters=10)
    expected_ids = query_ids(workspace, "select donor_id from scores.latest order by score, donor_id")
    assert query_ids(workspace, "select donor_id from scores.latest order by rank") == expected_ids
    assert list(read_write_back(workspace).dropna(subset="rank").donor_id) == expected_ids
    assert workspace.why(expected_ids[40])[0].score["rank"] == 41
    excluded_ids = query_ids(workspace, "select donor_id from outreach.decisions where step != 'letter'")
    mailed_ids = query_ids(workspace, "select donor_id from outreach.letters order by household_rank")
    assert mailed_ids == [donor_id for donor_id in expected_ids[:20] if donor_id not in excluded_ids]


def test_exclusions_agree_with_select_why_and_write_back(response_workspace, tmp_path):
    workspace = copy_workspace(response_workspace, tmp_path / "workspace")
    exclusions = workspace.sql("from outreach.exclusions")
    steps = dict(zip(exclusions.donor_id, exclusions.step, strict=True))
    assert len(steps) == len(exclusions)
    household_steps, score_steps = {"no address", "same household"}, {"loses money", "not chosen"}
    assert set(steps.values()) == {"deceased", "opted out", "not profiled"} | household_steps | score_steps

    for donor in exclusions.drop_duplicates("step").itertuples():
        eligibility = workspace.why(donor.donor_id)[0].standing
        assert not eligibility["is_recommended"]
        assert eligibility["step"] == ("eligible" if donor.step in score_steps else donor.step)
    # write-back recommends people, not households, so it does not apply the household steps.
    for donor in read_write_back(workspace).itertuples():
        if steps.get(donor.donor_id) not in household_steps:
            assert donor.is_recommended == (donor.donor_id not in steps)

    waterfall = workspace.select("spring").waterfall
    assert dict(fetch_rows(workspace, "select donor_id, step from outreach.decisions where step != 'letter'")) == steps
    assert {row["step"]: row["removed"] for row in waterfall if row["removed"]} == dict(exclusions.step.value_counts())


@pytest.mark.parametrize(
    ("pattern", "expected_files"),
    [
        (
            r"(contains\([\w.]+, |\b(mark|step) (!?=|(not )?in) \(?)'(deceased|opted.out|not.profiled)'",
            {"clean/apply_suppressions.sql"},  # Its documented columns is_opted_out and is_deceased.
        ),
        (r"\bis_(opted_out|deceased)\b", {"clean/apply_suppressions.sql"}),
        (r" - [\w. *]*cost", {"giving/net_revenue.sql"}),
    ],
)
def test_no_other_sql_file_repeats_a_rule(pattern, expected_files):
    sql_directory = files("scoring.sql")
    paths = [path for path in sql_directory.rglob("*.sql") if re.search(pattern, re.sub("--.*", "", path.read_text()))]
    assert {str(path.relative_to(sql_directory)) for path in paths} == expected_files


def test_word_lists_are_published_with_their_sources(census_workspace):
    entries = "select kind, value from clean.word_lists where word_list = $name and entry = $entry"
    assert fetch_rows(census_workspace, entries, name="street_abbreviations", entry="avenue") == [
        ("replacements", "ave")
    ]
    assert fetch_rows(census_workspace, entries, name="solicit_codes", entry="gone away") == [("rules", "bad_address")]
    assert fetch_rows(census_workspace, entries, name="yes_words", entry="✓") == [("words", None)]
    used_names = set(re.findall(r"\$(\w+)", " ".join(views.load_bundled_sql().values())))
    published_names = set(census_workspace.sql("select word_list from clean.word_lists where source != ''").word_list)
    assert published_names == {name for lists in word_lists.load_word_lists().values() for name in lists} <= used_names


def test_a_changed_word_list_applies_to_lists_already_imported(charity, patch_data_files):
    charity.import_and_score("1,Ann Madeup,1 Oak Cove", "2,Bo Madeup,1 Oak Cv")
    assert charity.select_and_export("before").keys() == {"1", "2"}
    write_settings(charity.workspace, "[outreach]\nrest_days = 0")
    content = data_files.read_data_files()["addresses.words.toml"]
    patch_data_files({"addresses.words.toml": content.replace(b'lane = "ln"', b'lane = "ln"\ncove = "cv"')})
    charity.workspace.score()
    assert charity.get_eligibility_steps() == {"1": "eligible", "2": "same household"}


def test_a_new_data_file_changes_both_fingerprints(patch_data_files):
    previous = views.compute_bundled_fingerprint(), parse_keys._hash_bundled_rules()
    patch_data_files({"crm_profile.csv": b"header"})
    assert views.compute_bundled_fingerprint() != previous[0]
    assert parse_keys._hash_bundled_rules() != previous[1]
