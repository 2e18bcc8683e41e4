"""Array types, the specification of a model, and the interface of a fitted one."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Labels = NDArray[np.bool_]
FamilySettings = dict[str, int | float | str]

SCORECARD = "scorecard"
FAMILY_TITLES = {
    SCORECARD: "Scorecard",
    "always_yes": "Always yes",
    "naive_bayes": "Naive Bayes",
    "logistic_regression": "Logistic regression",
    "id3": "ID3 tree",
    "random_forest": "Random forest",
    "adaboost": "AdaBoost",
    "gradient_boosting": "Gradient boosting",
    "xgboost": "XGBoost",
    "nearest_neighbours": "k-nearest neighbours",
}

# The minimum gives the model enough missing values to train on, even if the list has only one. The maximum leaves
# enough non-missing values.
MIN_MISSING_FRACTION = 0.02
MAX_MISSING_FRACTION = 0.9
MISSING_FRACTION_TOLERANCE = 0.03


class Feature(Struct, frozen=True):
    name: str
    vocabulary: tuple[str, ...] | None = None
    """A categorical feature's values, each encoded as its index. None for a numeric feature."""


class ModelSpec(Struct, frozen=True, omit_defaults=True):
    """Stored as JSON in models.models.recipe and hashed into model ids, so the field names must not change."""

    family: str
    blank_shares: dict[str, float]
    """The columns to use, each with the fraction of its values to mask in training."""
    beta: float
    seed: int
    settings: FamilySettings = {}
    """The tuned hyperparameters. Empty for the scorecard, whose tree count is selected by early stopping."""

    def is_compatible_with(self, requested: ModelSpec) -> bool:
        """Return True if this equals `requested`, with `blank_shares` within MISSING_FRACTION_TOLERANCE."""
        if replace(self, blank_shares=requested.blank_shares) != requested:
            return False
        return self.blank_shares.keys() == requested.blank_shares.keys() and all(
            abs(actual - expected) <= MISSING_FRACTION_TOLERANCE and (actual > 0 or expected == 0)
            for name, actual in self.blank_shares.items()
            for expected in [requested.blank_shares[name]]
        )


class Predictor(Protocol):
    def predict(self, columns: Sequence[Floats]) -> Floats:
        """Return each row's probability."""


def get_mask_fraction(missing_fraction: float) -> float:
    """Return the fraction to mask in training, for a list column with `missing_fraction` missing."""
    return min(max(round(missing_fraction, 2), MIN_MISSING_FRACTION), MAX_MISSING_FRACTION) if missing_fraction else 0.0


def mask_values(rows: Floats, fractions: Sequence[float], seed: int) -> Floats:
    """Return a copy of `rows` with random cells set to NaN, until each column has its missing fraction."""
    rng = np.random.default_rng(seed)
    masked = rows.copy()
    for column, fraction in zip(masked.T, fractions, strict=True):
        missing_fraction = np.isnan(column).mean()
        if fraction > missing_fraction:
            column[rng.random(len(column)) < (fraction - missing_fraction) / (1 - missing_fraction)] = np.nan
    return masked
