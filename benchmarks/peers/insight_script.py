"""The insight views' metrics, computed with pandas and SciPy.

Categories are categoricals, each column is counted once, and the entropies all come from those counts. The tests
use it as a reference implementation.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special, stats

LABEL = "is_high_income"
BIN_COUNT = 20
STRONG_ASSOCIATION = 0.45

Metrics = dict[str, dict[tuple, float]]
"""For each view, its metrics by row key."""


def compute_metrics(population: pd.DataFrame) -> Metrics:
    numeric_columns = list(population.select_dtypes("number"))
    counts = {name: _count_labels(population, [name]) for name in population}
    entropy = {name: stats.entropy(count["size"], base=2) for name, count in counts.items()}
    conditional_entropy = {name: _compute_conditional_entropy(count) for name, count in counts.items() if name != LABEL}
    associations = _compute_associations(population, numeric_columns, entropy)
    gains = {(name, "multiway"): entropy[LABEL] - bits for name, bits in conditional_entropy.items()}
    for name in conditional_entropy:
        gains |= _compute_binary_gains(name, counts[name], entropy[LABEL], is_number=name in numeric_columns)
    return {
        "entropy": {(name,): bits for name, bits in entropy.items()},
        "conditional_entropy": {(name,): bits for name, bits in conditional_entropy.items()},
        "information_gain": gains,
        "summary": {
            (name, key): value for name in numeric_columns for key, value in population[name].describe().items()
        },
        "associations": associations,
        "redundant_pairs": _find_redundant_pairs(population, counts, numeric_columns, associations),
        **_compute_distributions(population, numeric_columns),
    }


def _count_labels(population: pd.DataFrame, by: list) -> pd.DataFrame:
    return population.groupby(by, observed=True, dropna=False)[LABEL].agg(["size", "sum"])


def _compute_weighted_entropy(row_counts: np.ndarray, positive_counts: np.ndarray) -> np.ndarray:
    """Return each group's entropy in bits, multiplied by its row count."""
    fraction = positive_counts / np.maximum(row_counts, 1)
    return row_counts * (special.entr(fraction) + special.entr(1 - fraction)) / np.log(2)


def _compute_conditional_entropy(count: pd.DataFrame) -> float:
    return _compute_weighted_entropy(count["size"].to_numpy(), count["sum"].to_numpy()).sum() / count["size"].sum()


def _compute_binary_gains(name: str, count: pd.DataFrame, label_bits: float, *, is_number: bool) -> dict[tuple, float]:
    def compute_gains(ordered: pd.DataFrame) -> np.ndarray:
        row_counts, positive_counts = ordered.cumsum().to_numpy().T
        return (
            label_bits
            - (
                _compute_weighted_entropy(row_counts, positive_counts)
                + _compute_weighted_entropy(row_counts[-1] - row_counts, positive_counts[-1] - positive_counts)
            )
            / row_counts[-1]
        )

    by_value = count.set_axis(count.index.astype(float if is_number else object)).sort_index(na_position="first")
    by_rate = count.iloc[np.argsort(count["sum"].to_numpy() / count["size"].to_numpy())]
    median = np.searchsorted(by_value["size"].cumsum(), count["size"].sum() / 2)
    return {
        (name, "median"): compute_gains(by_value)[median],
        (name, "best_binary"): compute_gains(by_value if is_number else by_rate).max(),
    }


def _compute_distributions(population: pd.DataFrame, numeric_columns: list[str]) -> Metrics:
    moments, histograms = {}, {}
    for name in numeric_columns:
        recorded = population[name].dropna().to_numpy(float)
        if not len(recorded):
            continue
        transforms = {"none": recorded} | ({"log1p": np.log1p(recorded)} if recorded.min() >= 0 else {})
        for transform, values in transforms.items():
            low, span = values.min(), np.ptp(values)
            moments[name, transform, "skewness"] = stats.skew(values) if span else np.nan
            moments[name, transform, "mean"] = values.mean()
            moments[name, transform, "variance"] = values.var()
            width = (
                np.ceil((span + 1) / BIN_COUNT) if not span or (values == values.round()).all() else span / BIN_COUNT
            )
            bin_counts = np.bincount(np.minimum((values - low) / width, BIN_COUNT - 1).astype(int))
            histograms |= {(name, transform, bin_index): size for bin_index, size in enumerate(bin_counts)}
    return {"distributions": moments, "histograms": histograms}


def _compute_associations(
    population: pd.DataFrame, numeric_columns: list[str], entropy: dict[str, float]
) -> dict[tuple, float]:
    categories = [name for name in population if name not in numeric_columns]
    associations = {}
    for first, second in combinations(categories, 2):
        joint = stats.entropy(population.groupby([first, second], observed=True, dropna=False).size(), base=2)
        for x, y in ((first, second), (second, first)):
            associations[x, y, "theils_u"] = (entropy[x] + entropy[y] - joint) / entropy[x] if entropy[x] else np.nan
    columns = population[numeric_columns]
    mean, sum_of_squares = columns.mean(), (columns.var(ddof=0) * columns.count()).where(columns.max() > columns.min())
    for y in categories if numeric_columns else []:
        groups = population.groupby(y, observed=True, dropna=False)[numeric_columns]
        ratios = np.sqrt((groups.count() * (groups.mean() - mean) ** 2).sum() / sum_of_squares)
        associations |= {(x, y, "correlation_ratio"): ratio for x, ratio in ratios.items()}
    pearson = columns.corr()
    return associations | {
        (x, y, "pearson"): pearson.loc[x, y] for x in numeric_columns for y in numeric_columns if x != y
    }


def _find_redundant_pairs(
    population: pd.DataFrame,
    counts: dict[str, pd.DataFrame],
    numeric_columns: list[str],
    associations: dict[tuple, float],
) -> dict[tuple, float]:
    def get_sort_key(name: str) -> tuple[float, int]:
        key = (name, LABEL, "correlation_ratio") if name in numeric_columns else (LABEL, name, "theils_u")
        return -round(associations[key], 12), population.columns.get_loc(name)

    def bin_column(name: str) -> pd.Series:
        sizes = counts[name]["size"][counts[name].index.notna()]
        if name not in numeric_columns or len(sizes) <= BIN_COUNT:
            return population[name]
        return population[name].map(BIN_COUNT * (sizes.cumsum() - sizes) // sizes.sum())

    strong = [
        (x, y) for (x, y, _), value in associations.items() if abs(value) >= STRONG_ASSOCIATION and LABEL not in (x, y)
    ]
    bits_lost = {}
    for keep, drop in {tuple(sorted(pair, key=get_sort_key)) for pair in strong}:
        joint_counts = _count_labels(population, [bin_column(keep), bin_column(drop)])
        marginal_counts = joint_counts.groupby(level=0, observed=True, dropna=False).sum()
        bits_lost[keep, drop] = _compute_conditional_entropy(marginal_counts) - _compute_conditional_entropy(
            joint_counts
        )
    return bits_lost
