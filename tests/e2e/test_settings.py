import re
from importlib.resources import files

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring import AlmonerError
from scoring.settings import ListSettings, Settings, load_settings
from tests.support import write_settings


def test_settings_template_is_valid_and_matches_defaults(write_file):
    template = files("scoring.data").joinpath("almoner.toml").read_text()
    assert load_settings(write_file(template, "almoner.toml")) == Settings()
    uncommented = load_settings(write_file(re.sub(r'(?m)^# (?=\[|\w+ = |")', "", template), "almoner.toml"))
    assert uncommented.lists["main"].source == "exports/donors.csv"
    assert (uncommented.model, uncommented.outreach) == (Settings().model, Settings().outreach)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[outreach]\ncost_per_leter = 1", 'under [outreach]. Did you mean "cost_per_letter"?'),
        ("[outreech]", 'Did you mean "outreach"?'),
        ("cost_per_letter = 1", "It belongs under [outreach]."),
        ("[outreach]\ncost_per_letter = -1", "outreach.cost_per_letter has a value that cannot be used"),
        ("[outreach]\ncost_per_letter = nan", "outreach.cost_per_letter"),
        ('[email]\nto = ["a@example.org\\nBcc: b@example.org"]', "Expected an email address"),
        ("[outreach", "is not TOML"),
        ("a = " + "[" * 5000, "is not TOML"),
        ('[lists.main]\nsource = "C:\\exports"', "'single quotes'"),
        ('[lists.main]\nsource = "C:\\Users"', "'single quotes'"),
        ('[lists.main]\ngifts = "C:\\new.csv"', "'single quotes'"),
        ('[email]\nca_file = "C:\\tls.pem"', "'single quotes'"),
        ("locale = “en_GB”", 'plain "quotation marks"'),
        ('[outreach]\nlocale = "en_GB"', "It belongs at the top, above any heading."),
        ("[email]\nrest_dayz = 1", 'Did you mean "rest_days"? It belongs under [outreach].'),
        ('source = "a.csv"', "It belongs under [lists.NAME]."),
        ('[lists]\nsource = "a.csv"', "as in [lists.main]"),
        ('[values]\nBarista = "Sales"', "as in [values.occupation]"),
        ('[lists."major gifts"]\nsorce = "a.csv"', 'under [lists."major gifts"]. Did you mean "source"?'),
        ('[lists.main]\ndonor_id = "Ref"', "named under [lists.main.columns]"),
        ('[email]\nsecurity = "startls"', 'email.security has a value that cannot be used. Did you mean "starttls"?'),
        ('[email]\nattach = ["Report"]', 'Did you mean "report"?'),
        ('[email]\nto = "a@example.org"', "Expected a list in [square brackets], got text"),
        ('[email]\npassword = "secret"', "ALMONER_SMTP_PASSWORD"),
        ('[gift_words]\nRaffle = "left-out"', 'Did you mean "left out"?'),
        ('[outreach]\nseeds = [{ name = "A", adress = "B" }]', 'Did you mean "address"?'),
        ('[outreach]\nseeds = [{ name = "A" }]', "It lacks `address`"),
        ("[nightly]\nstale_after_days = inf", "Expected a number <= 36500"),
    ],
)
def test_invalid_setting_error_names_cause(write_file, toml, message):
    with pytest.raises(AlmonerError, match=re.escape(message)):
        load_settings(write_file(toml, "almoner.toml"))


TABLES = {"": Settings(), "[lists.main]": ListSettings()} | {
    f"[{name}]": table
    for name, table in msgspec.structs.asdict(Settings()).items()
    if isinstance(table, msgspec.Struct)
}
ALL_SETTINGS = [(heading, name) for heading, table in TABLES.items() for name in table.__struct_fields__]


@pytest.mark.parametrize(
    "misspell", [str.upper, lambda name: name.title().replace("_", "-"), lambda name: name[:2] + name[1:]]
)
def test_misspelled_setting_error_suggests_correct_name(write_file, misspell):
    for heading, name in ALL_SETTINGS:
        with pytest.raises(AlmonerError, match=re.escape(f'{heading or "the top"}. Did you mean "{name}"?')):
            load_settings(write_file(f"{heading}\n{misspell(name)} = 1", "almoner.toml"))


toml_values = st.recursive(
    st.sampled_from(["1", "-1", "1e400", "nan", "9" * 30, "true", '""', '"a"', '"\\u0000"', "2026-01-01", "12:00:00"]),
    lambda inner: inner.map("[{}]".format) | inner.map("{{ name = {} }}".format),
    max_leaves=3,
)


@given(setting=st.sampled_from(ALL_SETTINGS), value=toml_values)
def test_any_value_is_accepted_or_rejected_with_setting_name(tmp_path_factory, setting, value):
    heading, name = setting
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(f"{heading}\n{name} = {value}")
    try:
        load_settings(path)
    except AlmonerError as error:
        error_message = str(error)
    else:
        return
    assert name in error_message
    assert "`$" not in error_message


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[lists.main.columns]\nDonor-ID = "Ref"', 'Did you mean "donor_id"?'),
        ('[lists.main.columns]\nocupation = "Ref"', 'Did you mean "occupation"?'),
        ('[lists.main.columns]\nRef = "donor_id"', 'as donor_id = "Ref"'),
        ('[lists.main.columns]\nlocale = "en_GB"', "It belongs at the top"),
        ('[lists.main.gift_columns]\ngiftdate = "Date"', 'Did you mean "gift_date"?'),
        ('[values.Occupation]\nBarista = "Sales"', 'Did you mean "occupation"?'),
    ],
)
def test_misspelled_column_error_suggests_correct_name(workspace, write_file, toml, message):
    write_settings(workspace, toml)
    import_file = workspace.import_gifts if "gift" in toml else workspace.import_list
    with pytest.raises(AlmonerError, match=re.escape(message)):
        import_file(write_file("Ref,Date,Amount\n1,2026-01-01,5\n"))
