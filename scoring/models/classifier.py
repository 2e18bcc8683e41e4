"""The scorecard as a scikit-learn classifier, for any table with two classes."""

from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scoring.models.boosting import TREES_PER_CHECK, fit_booster, fit_booster_with_cross_validation
from scoring.models.reasons import Explainer
from scoring.models.sample import FOLDS
from scoring.models.scorecard_conversion import convert_to_scorecard
from scoring.models.spec import MAX_MISSING_FRACTION, Feature, Floats, mask_values

TableLike = pd.DataFrame | ArrayLike


class ScorecardClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Boosted trees of depth 2, converted exactly to tables of log-odds.

    Columns of strings or pandas categories are categories, and the rest are numbers. None, NaN, an empty string and
    a category that `fit` did not see are all missing.

    Parameters
    ----------
    n_trees : int, optional
        By default five-fold cross-validation chooses, unless a class has too few rows for that.
    blank_share : float
        The fraction of each column to mask in training, for prediction on rows with more missing values.
    max_categories : int
        How many of a column's most frequent values get their own bin. The others count as missing.
    random_state : int, RandomState or None
        Seeds the folds and the masking.

    Attributes
    ----------
    base_points_ : float
        The intercept, in log-odds.
    points_ : dict of Series
        By column, the log-odds that each bin adds. The last bin is for missing values.
    pair_points_ : dict of DataFrame
        By pair of columns, the log-odds that each pair of bins adds.
    n_trees_ : int
    """

    def __init__(
        self,
        n_trees: int | None = None,
        *,
        blank_share: float = 0.0,
        max_categories: int = 255,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_trees = n_trees
        self.blank_share = blank_share
        self.max_categories = max_categories
        self.random_state = random_state

    def fit(self, X: TableLike, y: ArrayLike) -> Self:  # noqa: N803
        if self.n_trees is not None:
            check_scalar(self.n_trees, "n_trees", Integral, min_val=1)
        check_scalar(self.blank_share, "blank_share", Real, min_val=0, max_val=MAX_MISSING_FRACTION)
        check_scalar(self.max_categories, "max_categories", Integral, min_val=1)
        frame = self._validate_frame(X, y=y, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(frame, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported, and y has {len(self.classes_)} class(es).")
        self._categories = [_select_categories(cells, self.max_categories) for _, cells in frame.items()]
        features = [
            Feature(str(name), None if values is None else tuple(map(str, values)))
            for name, values in zip(frame.columns, self._categories, strict=True)
        ]
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        rows, labels = mask_values(self._encode_frame(frame), [self.blank_share] * len(features), seed), codes == 1
        if self.n_trees is None and np.bincount(codes).min() >= FOLDS:
            booster = fit_booster_with_cross_validation([rows], labels, features, seed, lambda _: None).booster
        else:
            booster = fit_booster(rows, labels, features, self.n_trees or TREES_PER_CHECK, seed)
        self.n_trees_ = booster.num_boosted_rounds()
        self._scorecard = scorecard = convert_to_scorecard(booster, features, rows)
        self.base_points_ = scorecard.base
        bins = [
            _build_bin_index(*column) for column in zip(frame.columns, self._categories, scorecard.edges, strict=True)
        ]
        self.points_ = {
            bin_index.name: pd.Series(points, bin_index)
            for bin_index, points in zip(bins, scorecard.points, strict=True)
        }
        self.pair_points_ = {
            (bins[x].name, bins[y].name): pd.DataFrame(points, bins[x], bins[y])
            for (x, y), points in scorecard.pairs.items()
        }
        return self

    def predict_proba(self, X: TableLike) -> NDArray[np.float64]:  # noqa: N803
        check_is_fitted(self)
        probabilities = self._scorecard.predict(list(self._encode_frame(self._validate_frame(X)).T)).astype(np.float64)
        return np.column_stack([1 - probabilities, probabilities])

    def predict(self, X: TableLike) -> NDArray[Any]:  # noqa: N803
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])

    def reasons(self, X: TableLike) -> pd.DataFrame:  # noqa: N803
        """Return each cell's contribution to its row's log-odds of the second class.

        A row's contributions plus `base_points_` equal its log-odds.
        """
        check_is_fitted(self)
        frame = self._validate_frame(X)
        contributions = Explainer(self._scorecard).compute_contributions(list(self._encode_frame(frame).T))
        return pd.DataFrame(contributions, frame.index, list(self.points_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _validate_frame(self, data: TableLike, y: object = "no_validation", *, reset: bool = False) -> pd.DataFrame:
        if isinstance(data, pd.DataFrame) and data.size:
            frame = data
        else:
            # NumPy would turn the numbers in a list that also has strings into strings.
            cells = np.array(data, object) if isinstance(data, list) else data
            frame = pd.DataFrame(check_array(cells, dtype=None, ensure_all_finite=False, estimator=self))
        validate_data(self, data, y, reset=reset, skip_check_array=True)
        return frame

    def _encode_frame(self, frame: pd.DataFrame) -> Floats:
        rows = np.empty(frame.shape, np.float32, order="F")
        for column_index, ((name, cells), values) in enumerate(zip(frame.items(), self._categories, strict=True)):
            if values is not None:
                codes, distinct = _factorize_cells(cells)
                category_codes = np.append(values.get_indexer(distinct), -1)
                rows[:, column_index] = np.where(category_codes < 0, np.nan, category_codes)[codes]
                continue
            try:
                rows[:, column_index] = _convert_to_floats(cells)
            except (TypeError, ValueError) as error:
                raise ValueError(f"The column {name!r} must hold numbers that are finite: {error}") from error
        return rows


def _factorize_cells(cells: pd.Series[Any]) -> tuple[NDArray[np.intp], pd.Index[Any]]:
    """Return each cell's index into the distinct values (-1 for null), and those values, with blank strings as None."""
    try:
        codes, values = cells.factorize()
    except TypeError:  # Such as a list in a cell.
        codes, values = cells.map(str, na_action="ignore").factorize()
    return codes, pd.Index([None if str(value).isspace() or value == "" else value for value in values], dtype=object)


def _select_categories(cells: pd.Series[Any], max_categories: int) -> pd.Index[Any] | None:
    """Return the `max_categories` most frequent values of `cells`, sorted, or None for a numeric column."""
    if pd.api.types.is_numeric_dtype(cells) or cells.dtype.kind in "mM":
        return None
    codes, values = _factorize_cells(cells)
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(values)), values)[values.notna()]
    if counts.empty or (cells.dtype == object and all(isinstance(value, Real | Decimal) for value in counts.index)):
        return None
    # Ties are broken by value, so that the result does not depend on row order.
    most_frequent = sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))[:max_categories]
    return pd.Index(sorted((value for value, _ in most_frequent), key=str), dtype=object)


def _convert_to_floats(cells: pd.Series[Any]) -> Floats:
    """Return `cells` as float32. A datetime becomes days since 1970, and a timedelta becomes days."""
    if cells.dtype.kind == "M":
        cells = cells - pd.Timestamp(0, tz=cells.dt.tz)
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds() / 86_400
    if not pd.api.types.is_numeric_dtype(cells):
        codes, values = _factorize_cells(cells)
        cells = pd.Series([*values, None], dtype=object).take(codes)
    column = cells.to_numpy(np.float64, na_value=np.nan)
    return np.asarray(check_array(column, dtype=np.float32, ensure_2d=False, ensure_all_finite="allow-nan"))


def _build_bin_index(name: object, categories: pd.Index[Any] | None, edges: Floats) -> pd.Index[Any]:
    ranges = pd.IntervalIndex.from_breaks([-np.inf, *edges.tolist(), np.inf], closed="left")
    return pd.Index([*(ranges if categories is None else categories), None], dtype=object, name=name)
