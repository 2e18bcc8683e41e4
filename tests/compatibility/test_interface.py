"""Every documented command, option, setting, method, relation and column of 0.2.0 still exists."""

import math

import click
import msgspec
import pandas as pd
import pytest

from scoring import ScorecardClassifier, Workspace

from .interface import (
    describe_command,
    describe_function,
    describe_interface,
    describe_relations,
    describe_settings,
    find_incompatibilities,
    find_settings_type,
    load_entry_point,
)
from .snapshots import load_snapshot

MANIFEST = load_snapshot("interface")
LIST_COLUMNS = """donor_id full_name title first_name last_name address address_2 city state postal_code do_not_mail
    may_mail deceased do_not_profile solicit_codes bad_address last_mailed_date age birth_date workclass education
    education_num marital_status occupation capital_gain capital_loss hours_per_week"""
GIFT_COLUMNS = """gift_id split_amount fund appeal_code currency record_type type subtype status method credit recurring
    is_soft_credit is_test is_refunded is_paid deceased do_not_mail do_not_profile"""


def select_entries(prefix):
    return {key: value for key, value in MANIFEST.items() if key.startswith(prefix)}


def test_interface_is_compatible(census_workspace):
    assert find_incompatibilities(MANIFEST, describe_interface(census_workspace)) == {}


def test_column_settings_accept_the_documented_keys(workspace):
    def format_table(name, keys, **headers):
        entries = dict.fromkeys(keys.split(), "") | headers
        return f"[lists.main.{name}]\n" + "".join(f'{key} = "{header}"\n' for key, header in entries.items())

    settings = format_table("columns", LIST_COLUMNS, donor_id="c1", age="c2")
    settings += format_table("gift_columns", GIFT_COLUMNS, donor_id="c1", gift_date="c2", amount="c3")
    (workspace.path / "almoner.toml").write_text(settings, encoding="utf-8")
    workspace.import_list(pd.DataFrame({"c1": ["a"], "c2": [52]}))
    workspace.import_gifts(pd.DataFrame({"c1": ["a"], "c2": ["2026-01-05"], "c3": [25]}))
    rows = workspace.sql("select donor_id, age, amount::int from clean.donors join giving.gifts using (donor_id)")
    assert rows.to_numpy().tolist() == [["a", 52, 25]]


def test_classifier_has_the_documented_attributes():
    features = pd.DataFrame({"age": range(20, 80), "job": ["clerk", "nurse", "farmer"] * 20})
    model = ScorecardClassifier(n_trees=5).fit(features, (features["age"] > 40) & (features["job"] != "clerk"))
    assert isinstance(model.points_["job"], pd.Series)
    assert {type(points) for points in model.pair_points_.values()} == {pd.DataFrame}
    odds = pd.Series(model.predict_proba(features)[:, 1]).map(lambda probability: probability / (1 - probability))
    log_odds = model.reasons(features).sum(axis=1) + model.base_points_
    assert odds.map(math.log).tolist() == pytest.approx(log_odds.tolist(), abs=1e-4)


def test_removed_option_is_detected(monkeypatch):
    main = load_entry_point()
    command = main.get_command(click.Context(main), "select")
    monkeypatch.setattr(command, "params", [option for option in command.params if "--budget" not in option.opts])
    changes = find_incompatibilities(select_entries("command "), describe_command(main))
    assert list(changes) == ["command almoner select --budget"]


def test_changed_setting_default_is_detected():
    changed_type = msgspec.defstruct("Changed", [("locale", str, "en_GB")], bases=(find_settings_type(),))
    changes = find_incompatibilities(select_entries("setting "), describe_settings(changed_type))
    assert changes == {"setting locale": (None, "en_GB")}


@pytest.mark.parametrize(
    ("method", "is_compatible"),
    [
        (Workspace.score, True),
        (lambda self, list_name="main", verbose=False: None, True),
        (lambda self, name="main": None, False),
        (lambda self, list_name="all": None, False),
        (lambda self, *, list_name="main": None, False),
        (lambda self, list_name="main", *, seed: None, False),
    ],
)
def test_changed_signature_is_detected(method, is_compatible):
    expected = select_entries(("python Workspace.score ", "python Workspace.score("))
    assert (find_incompatibilities(expected, describe_function(method, "Workspace.score")) == {}) == is_compatible


def test_new_column_is_compatible_only_in_last_position(census_workspace):
    key = "sql scores.latest column order"
    expected, columns = select_entries(key), describe_relations(census_workspace)[key]
    assert not find_incompatibilities(expected, {key: [*columns, "added DOUBLE"]})
    assert find_incompatibilities(expected, {key: ["added DOUBLE", *columns]})
    assert find_incompatibilities(expected, {key: columns[1:]})
    assert find_incompatibilities(expected, {})
