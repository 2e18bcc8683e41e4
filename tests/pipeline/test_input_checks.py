"""The checks that guard every way of replacing a list. Every donor is made up."""

import os
import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from scoring import AlmonerError
from tests.support import NightlyDriver, fetch_rows, fetch_value

CONTACTS = "select donor_id, full_name, address from clean.contacts order by all"


def make_donors(row_count, seed=0, first_id=1):
    generator = random.Random(seed)

    def make_word():
        return "".join(generator.choice("bdfgklmnprstvz") + generator.choice("aeiou") for _ in range(3)).title()

    donors = [
        (str(first_id + index), make_word(), make_word(), f"{generator.randint(1, 999)} {make_word()} St", "50")
        for index in range(row_count)
    ]
    return pd.DataFrame(donors, columns=["id", "first name", "last name", "address", "age"])


def join_names(donors, pattern="{0} {1}"):
    names = list(map(pattern.format, donors["first name"], donors["last name"], strict=True))
    return donors.drop(columns=["first name", "last name"]).assign(name=names).rename(columns={"id": "Constituent ID"})


def rotate_ids(donors, row_count=None):
    ids = list(donors.id)
    rotated = ids[:row_count]
    return donors.assign(id=[*rotated[1:], rotated[0], *ids[len(rotated) :]])


def replace_cells(donors, columns, step):
    changed = donors.copy()
    changed.loc[::step, columns] = make_donors(len(donors), seed=9).loc[::step, columns]
    return changed


@pytest.fixture
def import_csv(workspace, write_file):
    return lambda donors, **options: workspace.import_list(write_file(donors.to_csv(index=False)), **options)


@pytest.mark.parametrize("row_count", [3, 3000])
def test_other_people_are_refused_and_the_list_is_unchanged(workspace, import_csv, row_count):
    house_list, rented_list = make_donors(row_count), make_donors(row_count, seed=1)
    import_csv(house_list)
    expected = fetch_rows(workspace, CONTACTS)
    for donors, cause in [
        (rented_list, "ids name other people"),
        (join_names(rented_list), "ids name other people"),
        (rented_list.drop(columns="address"), "ids name other people"),
        (rented_list[["id", "address"]], "ids name other people"),
        (make_donors(row_count, seed=1, first_id=row_count * 2 // 3 + 1), "ids name other people"),
        (rotate_ids(house_list), "ids name other people"),
        (rotate_ids(house_list, max(2, row_count // 8)), "ids name other people"),
        (make_donors(row_count, seed=1, first_id=9000), "is of other people"),
        (rented_list.drop(columns="id"), "is of other people"),
        (make_donors(row_count, first_id=9000), "have other ids"),
    ]:
        with pytest.raises(AlmonerError, match=f"{cause}.*gifts.*--accept.*Nothing was imported"):
            import_csv(donors)
    assert fetch_rows(workspace, CONTACTS) == expected


@pytest.mark.parametrize("row_count", [3, 1500])
def test_ordinary_changes_pass(import_csv, row_count):
    house_list = make_donors(row_count)
    for donors in [
        house_list,
        replace_cells(house_list, ["last name", "address"], 3),
        house_list.map(str.upper).assign(id=house_list.id.str.zfill(6)),
        join_names(house_list, "{1}, Dr {0[0]}."),
        house_list[["id", "age"]],
        house_list[["id", "address"]],
        replace_cells(house_list, ["address"], 3)[["id", "address"]],
        make_donors(3 * row_count)[::-1],
    ]:
        assert import_csv(donors).rows_loaded == len(donors)


def test_a_list_without_ids_is_compared_by_name_and_address(import_csv):
    house_list = make_donors(30).drop(columns="id")
    import_csv(house_list)
    assert import_csv(join_names(house_list, "{1}, Dr {0}")).rows_loaded == 30
    with pytest.raises(AlmonerError, match="is of other people"):
        import_csv(make_donors(30, seed=1).drop(columns="id"))


def test_a_list_of_anonymous_rows_can_change_entirely(import_csv):
    import_csv(pd.DataFrame({"age": range(20, 40)}))
    assert import_csv(pd.DataFrame({"age": range(50, 70)})).rows_loaded == 20


def test_every_kind_of_source_is_checked_for_shrinkage(workspace, import_csv, write_file, tmp_path, run_cli):
    import_csv(make_donors(200))
    smaller = make_donors(16)
    with closing(sqlite3.connect(tmp_path / "crm.db")) as connection:
        smaller.to_sql("donors", connection, index=False)
    for source, options in [(smaller, {}), (f"sqlite:///{tmp_path}/crm.db", {"table": "donors"})]:
        with pytest.raises(AlmonerError, match=r"has 16 donors, down from 200.*accept=True"):
            workspace.import_list(source, **options)
    path = write_file(smaller.to_csv(index=False))
    assert run_cli(workspace, "import", "list", path).exit_code == 1
    assert fetch_value(workspace, "select count(*) from clean.donors") == 200
    assert run_cli(workspace, "import", "list", path, "--accept").exit_code == 0
    assert fetch_value(workspace, "select count(*) from clean.donors") == 16


def test_a_missing_line_end_or_an_old_file_alone_is_no_evidence(workspace, write_file):
    def import_text(row_count, end):
        path = write_file(make_donors(row_count).to_csv(index=False)[:end])
        os.utime(path, (0, 0))
        return workspace.import_list(path).rows_loaded

    assert [import_text(3, None), import_text(2, -1), import_text(20, None)] == [3, 2, 20]
    for row_count, end in [(19, -2), (25, -8)]:
        with pytest.raises(AlmonerError, match="cut off"):
            import_text(row_count, end)
    assert import_text(21, -1) == 21


@pytest.mark.parametrize("is_flagged_in_list", [False, True])
def test_an_opt_out_follows_the_person_through_an_accepted_renumbering(workspace, write_file, is_flagged_in_list):
    office = NightlyDriver(workspace)
    people = ["Ann Madeup,1 Oak St,50,", "Bo Notreal,2 Elm St,50,", "Cy Mockson,3 Ash St,50,"]
    office.write_export(f"1,{people[0]}", f"2,{people[1]}", f"3,{people[2]}{'Y' * is_flagged_in_list}")
    workspace.import_list()
    if not is_flagged_in_list:
        workspace.import_suppressions(write_file("id\n3\n", "stop.csv"))
    office.write_export(f"2,{people[0]}", f"3,{people[1]}", f"1,{people[2]}")
    with pytest.raises(AlmonerError, match=r"ids name other people.*almoner nightly --accept"):
        workspace.nightly()
    workspace.import_list(accept=True)
    assert fetch_rows(workspace, "select full_name from clean.donors where is_mailable") == [("Ann Madeup",)]


@pytest.mark.parametrize(
    ("stored", "old_format", "new_format", "cause"),
    [
        ("gift", "{:06}", "{}", "leading zeros.*30 of 30.*detach 1 donor from"),
        ("gift", "{:02}", "{}", "leading zeros.*9 of 30.*detach 1 donor from"),
        ("opt-out", "{}", "{:06}", "leading zeros.*detach 1 donor from"),
        ("campaign", "ab{}", "AB{}", "letter case.*detach 5 donors from"),
        ("gift", "{}", "{}.0", "have other ids.*detach them from"),
    ],
)
def test_respelled_ids_that_would_detach_stored_rows_are_refused(
    charity, write_file, stored, old_format, new_format, cause
):
    workspace = charity.workspace

    def write_list(id_format):
        return write_file(make_donors(30).assign(id=list(map(id_format.format, range(1, 31)))).to_csv(index=False))

    workspace.import_list(write_list(old_format), accept=True)
    if stored == "gift":
        workspace.import_gifts(write_file(f"donor id,date,amount\n{old_format.format(2)},2024-01-05,25\n", "gifts.csv"))
    elif stored == "opt-out":
        charity.import_suppressions("id", old_format.format(2))
    else:
        workspace.score()
        workspace.select("spring", letters=5)
    with pytest.raises(AlmonerError, match=f"{cause}.*--accept"):
        workspace.import_list(write_list(new_format))
    assert workspace.import_list(write_list(new_format), accept=True).rows_loaded == 30


def test_restoring_the_id_spelling_of_stored_gifts_passes(workspace, import_csv, write_file):
    donors = make_donors(30)
    import_csv(donors)
    workspace.import_gifts(write_file("donor id,date,amount\n000002,2024-01-05,25\n", "gifts.csv"))
    import_csv(donors.assign(id=donors.id.str.zfill(6)))
    assert fetch_value(workspace, "select count(*) from giving.gifts join clean.donors using (donor_id)") == 1


@pytest.mark.parametrize("row_count", [8, 3000])
def test_shifted_addresses_are_refused_and_standardized_addresses_pass(import_csv, row_count):
    donors = make_donors(row_count)
    donors["address"] = "Flat 1, " + donors.address
    import_csv(donors)
    addresses, start = list(donors.address), row_count // 2 - 1
    for shifted in ([*addresses[1:], addresses[0]], [*addresses[:start], "", *addresses[start:-1]], addresses[::-1]):
        with pytest.raises(AlmonerError, match=r"addresses that other ids have.*--accept"):
            import_csv(donors.assign(address=shifted))
    standardized = donors.address.str.removeprefix("Flat 1, ") + "reet Apt 1"
    assert import_csv(donors.assign(address=standardized)).rows_loaded == row_count


def test_replacing_a_shared_placeholder_address_passes(import_csv):
    donors = make_donors(30)
    import_csv(donors.assign(address="Unknown"))
    assert import_csv(donors.assign(address=["Unknown", *donors.address[1:]])).rows_loaded == 30


def test_last_record_that_is_a_prefix_of_a_stored_record_is_refused(workspace, write_file):
    text = make_donors(20).assign(deceased=[""] * 19 + ["Yes"]).to_csv(index=False, lineterminator="\r\n")
    workspace.import_list(write_file(text))
    for suffix in ("Yes\r\n", "es\r\n"):
        with pytest.raises(AlmonerError, match="cut off"):
            workspace.import_list(write_file(text.removesuffix(suffix)))
    for valid_text in (text.removesuffix("\r\n"), text, text.replace("Yes\r\n", "\r\n")):
        assert workspace.import_list(write_file(valid_text)).rows_loaded == 20
