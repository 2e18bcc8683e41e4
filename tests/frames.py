"""A DataFrame whose rows suppress one another, for the tests of scoring without an import. Every donor is made up."""

import pandas as pd

from tests.conftest import copy_workspace

COLUMNS = ["Donor ID", "Name", "Address", "Zip", "DOB", "Opt out", "Deceased", "Do not profile", "Sex"]
BIRTH_DATE = "03/04/1975"
ROWS = [
    ["1", "Ann Madeup", "1 Oak St", "02138", BIRTH_DATE, "", "", ""],
    ["2", "Bo Notreal", "2 Oak St", "02138", BIRTH_DATE, "ask Jo", "", ""],
    ["3", "Cy Made", "3 Oak St", "02138", BIRTH_DATE, "", "2020-01-01", ""],
    ["4", "Di Made", "4 Oak St", "02138", BIRTH_DATE, "", "", "Y"],
    ["0005", "Ed Made", "5 Oak St", "02138", BIRTH_DATE, "", "", ""],  # A do-not-profile file has the id "5".
    ["6", "Flo Made", "6 Oak St", "02138", BIRTH_DATE, "", "", ""],  # An opt-out file has this name and address.
    ["7", "Gus Zyxwv", "7 Oak St", "02138", None, "", "", ""],  # Erased, and the only null DOB.
    ["8", "Hal Made", "8 Oak St", "02138", BIRTH_DATE, "", "", ""],  # Opted out in an earlier export.
    ["12", "Mr B. Notreal", "2 OAK STREET", "2138", BIRTH_DATE, "", "", ""],
    ["13", "Jo Made", "3 Oak St", "02138", BIRTH_DATE, "", "", ""],  # Lived with Cy.
    ["14", "Made, Di", "4 Oak Street", "02138", BIRTH_DATE, "", "", ""],
    ["15", "Ed Made", "5 Oak St.", "02138", BIRTH_DATE, "", "", ""],
    ["17", "Gus Zyxwv", "7 Oak Street", "02138", BIRTH_DATE, "", "", ""],
    ["1", "Ann Madeup", "9 Elm St", "02138", BIRTH_DATE, "Y", "", ""],
    [None, "Bo Notreal", "2 Oak St", "02138", BIRTH_DATE, "", "", ""],
    [
        "20",
        "Kay Made",
        "20 Oak St",
        "02138",
        "25/12/2005",
        "",
        "",
        "",
    ],  # The only date that is unambiguously day-first.
]
FRAME = pd.DataFrame([[*row, "F"] for row in ROWS], columns=COLUMNS)
RECOMMENDED_IDS = ["13"]
UNPROFILED_IDS = ["4", "0005", "14", "15"]
ERASED_IDS = ["7", "17"]


def create_workspace_with_suppressions(trained, directory):
    workspace = copy_workspace(trained, directory / "workspace")
    previous_export = FRAME.iloc[[6, 7]].assign(DOB="1975-04-03", **{"Opt out": ["", "Y"]})
    workspace.import_list(previous_export)
    workspace.erase("7")
    workspace.import_suppressions(pd.DataFrame({"id": ["5"]}), reason="do-not-profile")
    workspace.import_suppressions(
        pd.DataFrame({"name": ["F Made", "Uma Qwert"], "address": ["6 oak street", "1 Far Rd"]})
    )
    return workspace
