"""A fitted model of any family but the scorecard, and its stored form."""

from collections.abc import Sequence
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED

import numpy as np
lazy import skops.io  # type: ignore[import-untyped]

from scoring.models.calibration import Calibration
from scoring.models.families import FAMILIES, ID3, Estimator, FitContext
from scoring.models.preprocessing import Preprocessor, Term, apply_log1p, fit_preprocessor, flag_categories
from scoring.models.sample import Sample
from scoring.models.spec import Doubles, FamilySettings, Feature, Floats, Predictor
from scoring.models.threads import map_in_threads

BLOCK_ROWS = 8_192


@dataclass(frozen=True)
class Ranker:
    """An estimator and its preprocessor. Its scores rank rows, but need not be calibrated probabilities."""

    preprocessor: Preprocessor | None
    estimator: Estimator

    def compute_scores(self, columns: Sequence[Floats]) -> Doubles:
        rows = np.column_stack(columns)
        inputs = rows if self.preprocessor is None else self.preprocessor.transform(rows)
        # Naive Bayes divides by zero if every column is constant. The resulting NaN scores become 0.
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num(self.estimator.predict_proba(inputs)[:, 1].astype(np.float64))


@dataclass(frozen=True)
class CalibratedModel:
    ranker: Ranker
    calibration: Calibration

    def predict(self, columns: Sequence[Floats]) -> Floats:
        def score_block(start: int) -> Floats:
            return self.calibration(
                self.ranker.compute_scores([column[start : start + BLOCK_ROWS] for column in columns])
            )

        blocks = map_in_threads(score_block, range(0, len(columns[0]), BLOCK_ROWS))
        return np.concatenate([np.empty(0, np.float32), *blocks])


def fit_ranker(
    family_name: str, settings: FamilySettings, train: Sample, features: Sequence[Feature], seed: int
) -> Ranker:
    family = FAMILIES[family_name]
    train = train.subsample(family.max_rows or len(train), seed)
    preprocessor, inputs = (
        (None, train.rows) if family.scaling is None else fit_preprocessor(train.rows, features, family.scaling)
    )
    estimator = family.build_estimator(FitContext(features, len(train), seed), **settings)
    estimator.fit(inputs, train.labels)
    return Ranker(preprocessor, estimator)


# The only types and functions that a stored model may name, besides those that skops trusts by default.
TRUSTED_TYPES = [
    *(
        f"{definition.__module__}.{definition.__name__}"
        for definition in (CalibratedModel, Calibration, Ranker, Preprocessor, Term, ID3, apply_log1p, flag_categories)
    ),
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
]


def serialize_model(model: Predictor) -> bytes:
    """Return `model` in the skops format: JSON and arrays, which, unlike a pickle, run no code when loaded."""
    return bytes(skops.io.dumps(model, compression=ZIP_DEFLATED, compresslevel=1))


def deserialize_model(serialized: bytes) -> CalibratedModel:
    model = skops.io.loads(serialized, trusted=TRUSTED_TYPES)
    if not isinstance(model, CalibratedModel):
        raise TypeError(f"Expected a serialized CalibratedModel; got {type(model).__name__}.")
    return model
