"""The study's preprocessing as a scikit-learn pipeline: imputation, log1p, one-hot encoding and scaling.

scikit-learn does the transformations. This module adds what it lacks: the skewness test that selects columns for
log1p, a log1p that accepts negative input, and pooling of rare categories that leaves missing values out
(OneHotEncoder's `max_categories` counts NaN as a category, and may pool it).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Literal

import numpy as np
lazy from sklearn.base import TransformerMixin
lazy from sklearn.compose import ColumnTransformer
lazy from sklearn.impute import MissingIndicator, SimpleImputer
lazy from sklearn.pipeline import Pipeline, make_pipeline
lazy from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler

from scoring.models.spec import Feature, Floats

Scaling = Literal["none", "min_max", "standard"]

SKEWNESS_THRESHOLD = 2.0
# Rarer categories are pooled into one term: a column of 500 occupations would otherwise make every family slow.
MAX_CATEGORIES = 60
# ColumnTransformer resets and restores the process-wide warning filters around each transformer, so concurrent calls
# corrupt the filters.
_PIPELINE_LOCK = Lock()


@dataclass(frozen=True)
class Term:
    """One column of the design matrix."""

    column: int
    """The index of the feature that the term is derived from."""
    kind: Literal["number", "log1p", "category", "missing"]
    name: str


@dataclass(frozen=True)
class Preprocessor:
    pipeline: Pipeline
    """Fitted. Its steps are "columns", a ColumnTransformer, and "scaler"."""
    terms: list[Term]
    """The columns of the design matrix, in order."""

    def transform(self, rows: Floats) -> Floats:
        """Return the design matrix of `rows`."""
        with _PIPELINE_LOCK:
            return np.asarray(self.pipeline.transform(rows), np.float32)


type _Encoder = tuple[TransformerMixin, list[Term]]
"""An unfitted transformer of one feature, and the terms that it outputs."""


def fit_preprocessor(
    rows: Floats, features: Sequence[Feature], scaling: Scaling, *, use_log1p: bool = True
) -> tuple[Preprocessor, Floats]:
    """Return a preprocessor whose statistics all come from `rows`, and the design matrix of `rows`."""
    encoders = [
        encoder
        for column, feature in enumerate(features)
        for encoder in _build_encoders(column, feature, rows[:, column], use_log1p=use_log1p)
    ]
    # Single-valued categories yield no terms, and estimators reject a matrix with no columns.
    encoders = encoders or [_build_missing_indicator(0, features[0])]
    columns = ColumnTransformer(
        [(str(index), transformer, [terms[0].column]) for index, (transformer, terms) in enumerate(encoders)]
    )
    scaler = {"none": "passthrough", "min_max": MinMaxScaler(copy=False), "standard": StandardScaler(copy=False)}
    pipeline = Pipeline([("columns", columns), ("scaler", scaler[scaling])])
    with _PIPELINE_LOCK:
        design = np.asarray(pipeline.fit_transform(rows), np.float32)
    return Preprocessor(pipeline, [term for _, terms in encoders for term in terms]), design


def is_skewed(values: Floats) -> bool:
    """Return True if `values` are non-negative, not binary, and have a skewness above SKEWNESS_THRESHOLD."""
    non_missing = values[~np.isnan(values)].astype(np.float64)
    if len(np.unique(non_missing)) <= 2 or non_missing.min() < 0:
        return False
    return bool((((non_missing - non_missing.mean()) / non_missing.std()) ** 3).mean() > SKEWNESS_THRESHOLD)


def apply_log1p(values: Floats) -> Floats:
    """Return log1p of `values`, with negatives clipped to 0: a list may have them where the training rows had none."""
    return np.log1p(np.maximum(values, 0))


def flag_categories(values: Floats, codes: Sequence[int]) -> Floats:
    """Return 1 where the value is one of `codes`, and 0 elsewhere."""
    return np.isin(values, codes).astype(np.float32)


def _build_encoders(column: int, feature: Feature, values: Floats, *, use_log1p: bool) -> Iterator[_Encoder]:
    is_missing = np.isnan(values)
    if feature.vocabulary is not None:
        yield from _build_category_encoders(column, feature.name, feature.vocabulary, values[~is_missing])
    else:
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        if use_log1p and is_skewed(values):
            yield make_pipeline(imputer, FunctionTransformer(apply_log1p)), [Term(column, "log1p", feature.name)]
        else:
            yield imputer, [Term(column, "number", feature.name)]
    if is_missing.any():
        yield _build_missing_indicator(column, feature)


def _build_category_encoders(column: int, name: str, vocabulary: Sequence[str], codes: Floats) -> Iterator[_Encoder]:
    """Yield a one-hot encoder that drops the first frequent category, then an indicator of the rare ones, if any.

    A category that is absent from `codes` is encoded as rare if there is such a term, else as the dropped category.
    """
    counts = np.bincount(codes.astype(np.intp), minlength=len(vocabulary))
    frequent = sorted(int(code) for code in np.argsort(-counts, kind="stable")[:MAX_CATEGORIES] if counts[code])
    if encoded := frequent[1:]:
        one_hot = OneHotEncoder(categories=[encoded], handle_unknown="ignore", sparse_output=False, dtype=np.float32)
        yield one_hot, [Term(column, "category", f"{name} = {vocabulary[code]}") for code in encoded]
    if counts[frequent].sum() < len(codes):
        rare = sorted(set(range(len(vocabulary))) - set(frequent))
        indicator = FunctionTransformer(flag_categories, kw_args={"codes": rare})
        yield indicator, [Term(column, "category", f"{name} = any rarer value")]


def _build_missing_indicator(column: int, feature: Feature) -> _Encoder:
    return MissingIndicator(features="all"), [Term(column, "missing", f"{feature.name} not recorded")]
