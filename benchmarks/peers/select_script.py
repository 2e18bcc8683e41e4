"""A pandas script that selects a campaign by Almoner's rules.

It reads donors whose suppressions are already matched, as `select` does; normalises each distinct street once;
and stores each donor's outcome and the chosen households' members.

Usage: select_script.py DATABASE LETTERS
"""

import sys

import duckdb
import numpy as np
import pandas as pd

ABBREVIATIONS = {
    "street": "st",
    "road": "rd",
    "avenue": "ave",
    "lane": "ln",
    "drive": "dr",
    "boulevard": "blvd",
    "court": "ct",
    "place": "pl",
    "north": "n",
    "south": "s",
    "east": "e",
    "west": "w",
    **dict.fromkeys(["apartment", "flat", "unit", "suite"], "apt"),
}
UNIT_PATTERN = r"\bapt (\d+(?: [a-z]\b)?|[a-z]\d*)\b"

with duckdb.connect(sys.argv[1]) as connection:
    donors = connection.sql("from donors").to_arrow_table().to_pandas()

    house_number = donors["address"].str.replace(r"(?s)^(\d+ )?.*", r"\1", regex=True)
    codes, streets = pd.factorize(donors["address"].str.replace(r"^\d+ ", "", regex=True))
    words = pd.Series(streets).str.lower().str.replace("#", " apt ").str.replace(r"[.']", "", regex=True)
    words = words.str.replace(r"[^a-z0-9]+", " ", regex=True).str.replace(r"(\d)([a-z])\b", r"\1 \2", regex=True)
    for long, short in ABBREVIATIONS.items():
        words = words.str.replace(rf"\b{long}\b", short, regex=True)
    street = words.str.replace(UNIT_PATTERN, "", regex=True).str.strip()
    is_usable = street.str.contains("[a-z]") & ~street.isin(["unknown", "n a", "none", "homeless"])
    keys = (street + "|" + words.str.extract(UNIT_PATTERN)[0].fillna("")).where(is_usable)
    locality = donors["postal_code"].str[:5].fillna(donors["city"].str.lower())
    donors["household"] = house_number + keys.array.take(codes, allow_fill=True) + "|" + locality
    household_codes, _ = pd.factorize(donors["household"])

    exclusions = {
        "deceased": donors["is_deceased"],
        "opted out": donors["is_opted_out"],
        "no address": household_codes < 0,
        "not scored": donors["score"].isna(),
    }
    steps = [*exclusions, "same household", "not chosen", "letter"]
    step = np.select(list(exclusions.values()), range(len(exclusions)), steps.index("same household"))
    ranked = donors.loc[step == len(exclusions), ["score", "donor_id"]]
    ranked = ranked.sort_values(["score", "donor_id"], ascending=[False, True]).index.to_numpy()
    addressees = ranked[~pd.Series(household_codes[ranked]).duplicated().to_numpy()]
    selected = addressees[: int(sys.argv[2])]
    step[addressees], step[selected] = steps.index("not chosen"), steps.index("letter")

    decisions = donors[["donor_id"]].assign(step=pd.Categorical.from_codes(step, steps))
    members = donors[np.isin(household_codes, household_codes[selected]) & (step > steps.index("opted out"))]
    connection.execute("create or replace table decisions as from decisions")
    connection.execute("create or replace table members as from members")
