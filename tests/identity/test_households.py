"""Household keys, and the addressee and greeting of each household's letter."""

import pytest

from tests.support import fetch_rows

ADDRESS_SPELLINGS = [
    ["12 Oak St.", "12 OAK STREET", "No. 12 Oak St", "#12 Oak Street", "12, Oak  St"],
    ["12 Oak St Apt 1", "Flat 1, 12 Oak Street", "12 Oak St #1", "12 Oak St, Unit #1", "12 Oak St\nApartment 1"],
    ["12 Oak St Apt 2", "12 Oak Street, 2"],
    ["12 Oak St Apt 2B", "12 Oak St, Flat 2 b"],
    ["12A Oak St", "12 a Oak Street"],
    ["12 North Oak St", "12 N. Oak Street"],
    ["12 Oak Ave"],
    ["1 Flat Rock Road", "1 Flat Rock Rd"],
    ["1 Flat Top Road"],
    ["P.O. Box 7", "PO Box 7", "Post Office Box 7"],
    ["PO Box 8"],
    ["5 Rue Émile Made", "5 rue Emile Made"],
]


def test_address_spellings_share_a_household_and_units_do_not(charity):
    charity.import_and_score(
        *(
            f'{household}.{index},Made Up,"{address}"'
            for household, spellings in enumerate(ADDRESS_SPELLINGS)
            for index, address in enumerate(spellings)
        )
    )
    query = "select list(distinct split_part(donor_id, '.', 1)) from outreach.standing group by household"
    assert sorted(
        int(household) for (households,) in fetch_rows(charity.workspace, query) for household in households
    ) == list(range(len(ADDRESS_SPELLINGS)))
    assert len(charity.select_and_export()) == len(ADDRESS_SPELLINGS)


def test_city_or_postal_code_separates_equal_street_addresses(charity):
    locations = ["Madeup,02138", "Made Up City,02138-1234", "MADEUP,", "Elsewhere,78701", "Faraway,"]
    charity.import_and_score(
        *(f"{index},Made Up,1 Main St,50,,,{location}" for index, location in enumerate(locations))
    )
    assert charity.select_and_export().keys() == {"0", "3", "4"}


def test_unusable_address_excludes_donor_from_mailing_but_not_scoring(charity):
    unusable = ["", "N/A", "Unknown", "no fixed abode", "123", "---"]
    charity.import_and_score(
        *(f"{index},Made Up,{address}" for index, address in enumerate(unusable)), "townless,Made Up,1 Main St,50,,,,"
    )
    assert set(charity.get_eligibility_steps().values()) == {"no address"}
    assert len(fetch_rows(charity.workspace, "from scores.latest")) == 7


@pytest.mark.parametrize(
    ("members", "addressee", "greeting"),
    [
        (["Ann Madeup,50", "Bo Madeup,30"], "Ann and Bo Madeup", "Dear Ann and Bo"),
        (["Ann Madeup,30", "Bo Notreal,50"], "Bo Notreal and Ann Madeup", "Dear Bo and Ann"),
        (["Ann Madeup,50,,Y", "Bo Madeup,30"], "Bo Madeup", "Dear Bo"),
        (["Ann Madeup,50,Y", "Bo Madeup,30", "Cy Madeup,20"], "Bo and Cy Madeup", "Dear Bo and Cy"),
        (["Ann Madeup,50", "MRS ANN B. MADEUP,30"], "Ann Madeup", "Dear Ann"),
        (['"Madeup, Ann",50'], "Ann Madeup", "Dear Ann"),
        (['"Ann Madeup, Jr.",50'], "Ann Madeup, Jr.", "Dear Ann"),
        (["Dr A. Madeup,50"], "Dr A. Madeup", "Dear Dr A. Madeup"),
        ([",50"], "Our Supporter", "Dear Friend"),
        ([f"{first} Madeup,50" for first in ("Ann", "Bo", "Cy", "Di", "Ed")], "Ann Madeup", "Dear Ann"),
    ],
)
def test_addressee_omits_deceased_and_opted_out_members(charity, members, addressee, greeting):
    split_members = (member.rpartition('",') if '"' in member else member.partition(",") for member in members)
    charity.import_and_score(
        *(
            f"{index},{name}{comma}1 Main St,{other_cells}"
            for index, (name, comma, other_cells) in enumerate(split_members)
        )
    )
    charity.workspace.select("spring", letters=10)
    assert [(letter["addressee"], letter["greeting"]) for letter in charity.export_campaign()] == [
        (addressee, greeting)
    ]


def test_greeting_uses_honorific_but_not_job_title(charity, write_file):
    charity.workspace.import_list(
        write_file("id,title,name,address,age\n1,Dr,Ann Madeup,1 A St,50\n2,CEO,Bo Made,2 A St,50\n"), accept=True
    )
    charity.workspace.score()
    charity.select_and_export()
    assert [letter["greeting"] for letter in charity.export_campaign()] == ["Dear Dr Madeup", "Dear Bo"]


def test_household_keys_are_stored_by_the_first_selection_and_not_by_an_import(charity):
    charity.import_and_score("1,Ann Madeup,1 Oak St,50,Y", "2,Bo Notreal,2 Elm St")
    count_query = "select count(*) from staged.kept_homes"
    assert fetch_rows(charity.workspace, count_query) == [(0,)]
    assert charity.select_and_export().keys() == {"2"}
    assert fetch_rows(charity.workspace, count_query) == [(2,)]
