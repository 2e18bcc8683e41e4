"""The bundled census, read without Almoner, and synthetic people generated from it."""

from importlib.resources import files

import numpy as np
import pandas as pd

from scoring.lists.known_columns import load_known_columns

FEATURES = [
    column.name for column in load_known_columns().census if column.role == "feature" and not column.is_protected
]


def load_census_file(name: str) -> pd.DataFrame:
    """Return the census file `name`, "adult.data" or "adult.test", read with pandas alone."""
    names = [column.name for column in load_known_columns().census]
    with files("scoring.data").joinpath(f"{name}.gz").open("rb") as file:
        frame = pd.read_csv(file, names=names, skipinitialspace=True, comment="|", compression="gzip")
    return frame.assign(is_high_income=frame["is_high_income"].str.startswith(">"))


def generate_people(row_count: int, seed: int) -> pd.DataFrame:
    """Return synthetic census rows, rather than copies.

    Each combines the household, job and finance columns of three census rows with the same label, and adds noise.
    """
    random = np.random.default_rng(seed)
    census = load_census_file("adult.data").sort_values("is_high_income", ignore_index=True)
    low_income_count = int((~census["is_high_income"]).sum())
    is_high = random.random(row_count) > low_income_count / len(census)
    column_groups = [
        ["age", "marital_status", "relationship", "race", "sex", "native_country", "is_high_income"],
        ["workclass", "education", "education_num", "occupation", "hours_per_week"],
        ["capital_gain", "capital_loss", "fnlwgt"],
    ]
    samples = []
    for columns in column_groups:
        rows = np.where(
            is_high,
            random.integers(low_income_count, len(census), row_count),
            random.integers(0, low_income_count, row_count),
        )
        samples.append(census[columns].take(rows).reset_index(drop=True))
    frame = pd.concat(samples, axis=1)
    frame["age"] = (frame["age"] + random.integers(-3, 4, row_count)).clip(17, 95)
    frame["hours_per_week"] = (frame["hours_per_week"] + random.integers(-4, 5, row_count)).clip(1, 99)
    for column_name in ("capital_gain", "capital_loss"):
        frame[column_name] = (frame[column_name] * random.uniform(0.9, 1.1, row_count)).astype(int)
    return frame[census.columns]
