"""HTML entities and malformed ZIPs in cells, suppression matches, erasures and rows stored by an earlier release."""

import html
from html.entities import html5

import pandas as pd
import pytest

from scoring.storage import Database
from tests.support import fetch_rows, write_settings

ENCODED_DONOR = "Ann O&#39;Madeup,1 Caf&eacute; St,50,,,,27258.0"
DECODED_DONOR = "Ann O'Madeup,1 Café St,50,,,,27258"
UNRELATED_DONOR = "9,Zed Notreal,9 Elm St"

DECODED_TEXTS = {
    "O&#39;Madeup &#x27;&#X27;&#039; &apos;": "O'Madeup ''' '",
    "O&amp;#39;Madeup &amp;amp;eacute; &#38;#39;": "O'Madeup é '",
    "A&amp;M &AMP; B&amp;B;": "A&M & B&B;",
    "Ann&nbsp;Madeup&#160;&#xA0;": "Ann Madeup  ",
    "O&#146;Madeup &#x92; &#128512;": "O\N{RIGHT SINGLE QUOTATION MARK}Madeup \N{RIGHT SINGLE QUOTATION MARK} 😀",
    "a\n&lt;b&gt;\n": "a\n<b>\n",
}
UNCHANGED_TEXTS = ["A&M", "B&B;", "Smith&notary", "&notary;", "R&D", "&", "&;", "&&#;", "Unit &#4", "&#1x;", ""]
INVALID_ENTITIES = ["&#0;", "&#7;", "&#xD800;", "&#1114112;", "&#99999999999999999999;", "&#xFFFFFFFF;"]

POSTAL_CODES = [
    ("27258.0", "NC", True, "27258"),
    ("27258.00", None, False, "27258"),
    ("2138.0", "MA", False, "02138"),
    ("2138.0", None, True, "02138"),
    ("601.0", "PR", False, "00601"),
    ("2138-1234", "MA", False, "02138-1234"),
    ("601-1234", "PR", False, "00601-1234"),
    ("21381234", "MA", False, "02138-1234"),
    ("21381234.0", None, True, "02138-1234"),
    ("6011234", "PR", False, "00601-1234"),
    ("021381234", "MA", False, "02138-1234"),
    ("272581234.0", None, False, "27258-1234"),
    ("7870.0", "TX", True, "7870"),
    ("78701234", "TX", True, "78701234"),
    ("2000.0", "NSW", True, "2000"),
    ("22041001", None, False, "22041001"),
    ("1000001", None, True, "1000001"),
    ("01310.100", "SP", True, "01310.100"),
    ("SW1A 1AA", None, True, "SW1A 1AA"),
]


def decode_texts(workspace, texts):
    return dict(
        fetch_rows(workspace, "select text, clean.decode_entities(text) from unnest($texts) as t (text)", texts=texts)
    )


def test_entities_are_decoded_and_other_ampersands_are_unchanged(census_workspace):
    expected = DECODED_TEXTS | {text: text for text in UNCHANGED_TEXTS + INVALID_ENTITIES}
    assert decode_texts(census_workspace, list(expected)) == expected


def test_every_named_entity_is_decoded_as_the_standard_library_does(census_workspace):
    texts = [f"a&{name}b" for name in html5 if name.endswith(";")]
    assert decode_texts(census_workspace, texts) == {text: html.unescape(text).replace("\xa0", " ") for text in texts}


@pytest.mark.parametrize(("code", "state", "is_zip", "expected"), POSTAL_CODES)
def test_postal_code_is_repaired(census_workspace, code, state, is_zip, expected):
    statement = "select clean.repair_postal_code($code, $state::varchar, $is_zip)"
    assert fetch_rows(census_workspace, statement, code=code, state=state, is_zip=is_zip) == [(expected,)]


def test_exported_addresses_are_decoded_and_raw_cells_are_not(charity):
    charity.import_and_score(f"1,{ENCODED_DONOR}", "2,&#61;Bo &lt;b&gt;Notreal,2 Elm St,50,,,&nbsp;,21381234")
    assert charity.select_and_export() == {"1": "Ann O'Madeup", "2": "Bo <b>Notreal"}
    assert {(letter["address"], letter["city"], letter["postal_code"]) for letter in charity.export_campaign()} == {
        ("1 Café St", "", "27258"),
        ("2 Elm St", "", "02138-1234"),
    }
    assert fetch_rows(charity.workspace, "select name, zip from raw.donors where id = '1'") == [
        ("Ann O&#39;Madeup", "27258.0")
    ]


@pytest.mark.parametrize(
    ("donor", "suppression"),
    [
        (ENCODED_DONOR, "Ann O'Madeup,1 Café St,27258"),
        (DECODED_DONOR, "Ann O&amp;#39;Madeup,1&nbsp;Caf&#233; St,272581234.0"),
        ("Ann Madeup,1 Oak St,50,,,,2138.0", "Ann Madeup,1 Oak St,21381234"),
    ],
)
def test_suppression_matches_when_either_side_is_malformed(charity, donor, suppression):
    charity.import_and_score(f"1,{donor}", UNRELATED_DONOR)
    charity.import_suppressions("name,address,postal code", suppression)
    assert list(charity.select_and_export()) == ["9"]


@pytest.mark.parametrize("erased", [ENCODED_DONOR, DECODED_DONOR])
def test_erased_person_stays_erased_in_either_spelling(charity, erased):
    charity.import_and_score(f"1,{erased}", UNRELATED_DONOR)
    charity.workspace.erase("1")
    charity.import_and_score(f"2,{ENCODED_DONOR}", f"3,{DECODED_DONOR}", "4,Ann Madeup,1 Caf&eacute; St,50,,,,27258.0")
    assert fetch_rows(charity.workspace, "select donor_id from clean.donors") == [("4",)]
    frame = pd.read_csv(charity.directory / "donors.csv", dtype=str)
    assert list(charity.workspace.predict(frame)["score"].notna()) == [False, False, True]


def test_stored_suppressions_and_members_are_cleaned_and_matched_when_the_rules_change(charity):
    charity.import_and_score(
        f"1,{DECODED_DONOR}", "2,Bo O'Notreal,2 Café St,50,,,,02138", "3,Cy O'Notreal,3 Café St,50,,,,02138"
    )
    charity.select_and_export()
    charity.import_suppressions("name,address,zip", "Nobody Madeup,8 Far Rd,27258")
    households = "select donor_id, household from outreach.members order by all"
    expected_households = fetch_rows(charity.workspace, households)
    with Database(charity.workspace.path / "warehouse.duckdb") as db:
        db.execute("""
            update meta.installed_views set fingerprint = '';
            update staged.kept_homes set building = 'stale', household = 1;
            update outreach.suppressions
            set full_name = 'Ann O&#39;Madeup', address = '1 Caf&eacute; St', postal_code = '27258.0';
            update outreach.members set full_name = replace(full_name, '''', '&#39;'), building = 'stale',
                address = replace(address, 'é', '&eacute;'), postal_code = postal_code::integer || '.0', household = 1
        """)
    assert {
        (letter["addressee"], letter["address"], letter["postal_code"]) for letter in charity.export_campaign()
    } == {
        ("Bo O'Notreal", "2 Café St", "02138"),
        ("Cy O'Notreal", "3 Café St", "02138"),
    }
    assert fetch_rows(charity.workspace, households) == expected_households
    assert (
        fetch_rows(charity.workspace, "select donor_id, household from staged.mailing_donors order by all")
        == expected_households
    )


def test_category_cells_and_their_settings_are_decoded(workspace, write_file):
    write_settings(workspace, '[values.occupation]\n"Zig &amp; Zag" = "Sales"')
    workspace.import_list(write_file("id,occupation\n1,Zig & Zag\n2,Zig &amp; Zag\n3,Tech&#45;support\n"))
    assert fetch_rows(workspace, "select occupation from clean.donors order by line") == [
        ("Sales",),
        ("Sales",),
        ("Tech-support",),
    ]


def test_contacts_have_the_other_columns_of_donors(workspace, write_file):
    workspace.import_list(write_file("id,name,age,Note\n1,Ann Madeup,50,likes owls\n"))
    for relation in ("clean.contacts", "clean.donors"):
        assert fetch_rows(workspace, f"select other_columns::varchar from {relation}") == [("{Note=likes owls}",)]
