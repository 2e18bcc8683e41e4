"""The model families that are compared with the scorecard: each one's estimator, scaling and tuning grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from scoring.models import id3
from scoring.models.boosting import PARAMS, get_feature_types
from scoring.models.preprocessing import Scaling
from scoring.models.spec import FamilySettings, Feature, Floats, Labels


class Estimator(Protocol):
    def fit(self, rows: Floats, labels: Labels, /) -> object: ...

    def predict_proba(self, rows: Floats, /) -> NDArray[Any]: ...


@dataclass(frozen=True)
class FitContext:
    """The properties of the training data that an estimator's constructor may need."""

    features: Sequence[Feature]
    row_count: int
    seed: int


@dataclass(frozen=True)
class Family:
    build_estimator: Callable[..., Estimator]
    """Called with a `FitContext`, and the settings as keyword arguments."""
    scaling: Scaling | None
    """None for a family that handles categories and missing values natively, and needs no preprocessing."""
    settings_grid: list[FamilySettings]
    """The settings to try, in order. The first is the default if the tuning budget allows no trial."""
    max_rows: int | None = None


class ID3:
    """The estimator interface to `id3`. The tree is held as MessagePack bytes, which skops can store."""

    def __init__(self, context: FitContext, **settings: Any) -> None:
        self.settings: dict[str, Any] = settings | {
            "is_category": [feature.vocabulary is not None for feature in context.features]
        }

    def fit(self, rows: Floats, labels: Labels) -> None:
        self.tree = msgspec.msgpack.encode(id3.fit_tree(rows, labels, **self.settings))

    def predict_proba(self, rows: Floats) -> Floats:
        probabilities = msgspec.msgpack.decode(self.tree, type=id3.Tree).predict(list(rows.T))
        return np.column_stack([1 - probabilities, probabilities])


def _build_grid(names: str, *values: tuple[int | float | str, ...]) -> list[FamilySettings]:
    return [dict(zip(names.split(), choice, strict=True)) for choice in values]


FAMILIES = {
    "always_yes": Family(lambda _: DummyClassifier(strategy="constant", constant=1), None, [{}]),
    "naive_bayes": Family(
        lambda _, **settings: GaussianNB(**settings),
        "min_max",
        _build_grid("var_smoothing", (0.01,), (0.1,), (1.0,), (0.001,), (1e-9,)),
    ),
    "logistic_regression": Family(
        lambda _, **settings: LogisticRegression(max_iter=2000, **settings),
        "standard",
        _build_grid("alpha", (1.0,), (10.0,), (100.0,), (0.1,)),
    ),
    "id3": Family(
        ID3,
        None,
        _build_grid(
            "splits max_depth min_leaf",
            ("best", 8, 20),
            ("median", 10, 20),
            ("best", 12, 50),
            ("best", 6, 10),
            ("median", 14, 50),
        ),
    ),
    "random_forest": Family(
        lambda context, **settings: RandomForestClassifier(random_state=context.seed, **settings),
        "none",
        _build_grid(
            "n_estimators min_samples_leaf max_features",
            (100, 5, "sqrt"),
            (100, 10, 0.3),
            (100, 2, "sqrt"),
            (100, 5, 0.3),
        ),
    ),
    "adaboost": Family(
        lambda context, max_depth, **settings: AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=max_depth), random_state=context.seed, **settings
        ),
        "none",
        _build_grid("n_estimators max_depth learning_rate", (100, 2, 1.0), (60, 4, 1.0), (150, 1, 1.5), (80, 3, 0.5)),
    ),
    "gradient_boosting": Family(
        lambda context, **settings: HistGradientBoostingClassifier(
            early_stopping=False, random_state=context.seed, **settings
        ),
        "none",
        _build_grid("max_iter max_depth learning_rate", (300, 3, 0.1), (300, 5, 0.1), (100, 3, 0.1), (200, 5, 0.05)),
    ),
    "xgboost": Family(
        lambda context, **settings: XGBClassifier(
            feature_types=get_feature_types(context.features),
            enable_categorical=True,
            max_bin=PARAMS["max_bin"],
            n_jobs=1,
            random_state=context.seed,
            **settings,
        ),
        None,
        _build_grid(
            "n_estimators max_depth learning_rate colsample_bytree",
            (200, 4, 0.1, 1.0),
            (100, 6, 0.3, 1.0),
            (300, 3, 0.1, 1.0),
            (400, 5, 0.05, 0.5),
            (200, 3, 0.05, 0.5),
        ),
    ),
    "nearest_neighbours": Family(
        lambda context, n_neighbors: KNeighborsClassifier(min(n_neighbors, context.row_count // 2), algorithm="brute"),
        "min_max",
        _build_grid("n_neighbors", (25,), (50,), (10,), (100,)),
        # Prediction computes the distance from every donor to every training row.
        max_rows=40_000,
    ),
}
