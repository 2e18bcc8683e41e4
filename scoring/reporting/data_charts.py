"""Builds the data report's bars, histograms and heat map."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.storage import Row

# A cell of at least this strength is dark enough to need white text.
DARK_CELL_THRESHOLD = 0.7


@dataclass(frozen=True)
class Bar:
    label: str
    people: int
    share: float
    """The bar's fraction of all rows in the chart."""
    high_share: float
    """The fraction of the bar's rows that have a positive label."""
    length: float
    """The bar's length as a fraction of the longest bar."""


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    low: str
    high: str


@dataclass(frozen=True)
class HeatMapCell:
    column_y: str
    measure: str | None = None
    value: float | None = None

    @property
    def strength(self) -> float:
        return abs(self.value or 0)

    @property
    def is_dark(self) -> bool:
        return self.strength >= DARK_CELL_THRESHOLD


def format_statistic(number: float | None) -> str:
    """Format `number` to four significant digits, or as an integer if it is between 1,000 and 1e12.

    >>> [format_statistic(value) for value in (54540864.09, 38.5816, 0.0749729, 2018.0, -3e-9, 1e30, None)]
    ['54,540,864', '38.58', '0.07497', '2,018', '-3e-09', '1e+30', '–']
    """
    if number is None:
        return "–"
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e12 else f"{number:,.4g}"


def build_bars(labels: Sequence[str], counts: Sequence[Row]) -> list[Bar]:
    row_counts = [row["people"] for row in counts]
    return [
        Bar(label, count, count / sum(row_counts), row["high_earners"] / max(count, 1), count / max(row_counts))
        for label, count, row in zip(labels, row_counts, counts, strict=True)
    ]


def build_histogram(bins: Sequence[Row]) -> Histogram | None:
    """Build a histogram from one column's rows of insight.histograms, in bin order."""
    if not bins:
        return None
    labels = [f"From {format_statistic(row['low'])} up to {format_statistic(row['high'])}" for row in bins]
    return Histogram(build_bars(labels, bins), format_statistic(bins[0]["low"]), format_statistic(bins[-1]["high"]))


def build_heat_map(names: Sequence[str], associations: Sequence[Row]) -> dict[str, list[HeatMapCell]]:
    """Return a row of cells for each column. The correlation ratio has one direction, so it fills both cells."""
    rows_by_pair = {(row["column_x"], row["column_y"]): row for row in associations}

    def build_cell(x: str, y: str) -> HeatMapCell:
        row = rows_by_pair.get((x, y)) or rows_by_pair.get((y, x))
        return HeatMapCell(y, row["measure"], row["value"]) if row else HeatMapCell(y)

    return {x: [build_cell(x, y) for y in names] for x in names}
