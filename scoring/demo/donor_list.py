"""The demo's donor list: the census test set, with made-up names and addresses."""

import random
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from scoring.workspace import Workspace

FIRST_NAMES = ["Alex", "Avery", "Casey", "Dana", "Drew", "Ellis", "Jamie", "Kai", "Noor", "Quinn", "Robin", "Sasha"]
TREE_NAMES = [
    "Alder",
    "Ash",
    "Beech",
    "Birch",
    "Cedar",
    "Elm",
    "Hazel",
    "Larch",
    "Maple",
    "Oak",
    "Pine",
    "Willow",
    "Yew",
]
SURNAME_SUFFIXES = ["bank", "brook", "combe", "croft", "dale", "field", "ford", "gate", "hurst", "mere", "well", "wick"]
CITIES = [
    "Exampleton",
    "Sampleford",
    "Fictionville",
    "Mockbury",
    "Pretend Falls",
    "Notreal Bay",
    "Demo Springs",
]


def generate_demo_donors(workspace: Workspace, id_prefix: str, street_type: str, seed: int) -> pd.DataFrame:
    donors = workspace.sql("select * exclude (source_id, line, fnlwgt) from clean.held_out order by line")
    donors = donors.convert_dtypes()
    choose = random.Random(seed).choice
    generators: dict[str, Callable[[int], str]] = {
        "donor_id": lambda row_number: f"{id_prefix}{row_number:05d}",
        "full_name": lambda _: f"{choose(FIRST_NAMES)} {choose(TREE_NAMES)}{choose(SURNAME_SUFFIXES)} (made up)",
        "address": lambda row_number: (
            f"{row_number // len(TREE_NAMES) + 1} Made-up {TREE_NAMES[row_number % len(TREE_NAMES)]} {street_type}"
        ),
        "city": lambda _: choose(CITIES),
        # No real ZIP starts with 000.
        "postal_code": lambda _: f"000{choose(range(10, 100))}",
    }
    for column_index, (name, generate_value) in enumerate(generators.items()):
        donors.insert(column_index, name, [generate_value(row_number) for row_number in range(1, len(donors) + 1)])
    return donors


def write_demo_list(workspace: Workspace) -> Path:
    """Write the list as a CSV export without the income label, and configure it as the source of `main`."""
    donors = generate_demo_donors(workspace, "D", "Street", seed=0).drop(columns="is_high_income")
    path = workspace.path / "exports" / "made-up-donors.csv"
    path.parent.mkdir(0o700)
    donors.to_csv(path, index=False)
    with (workspace.path / "almoner.toml").open("a", encoding="utf-8") as settings:
        settings.write(f'\n[lists.main]\nsource = "{path.relative_to(workspace.path)}"\n')
    return path
