"""Builds a chart of a scorecard's points for each column."""

from dataclasses import dataclass
from itertools import groupby

from scoring.reporting import charts
from scoring.storage import Database, Row

MAX_CATEGORIES = 16
# The minimum extent of the points axis, so that a column with little effect looks flat.
MIN_AXIS_LIMIT = 0.5


@dataclass(frozen=True)
class PointsBar:
    label: str
    points: float
    start: float
    """The left edge, as a fraction of the plot's width. Zero points is at 0.5."""
    width: float


@dataclass(frozen=True)
class ColumnPoints:
    column_name: str
    reach: float
    """The absolute points at either end of the axis."""
    steps: str
    """The polyline of a numeric column. Bins have equal widths, because amounts are too skewed for a linear axis."""
    ticks: list[tuple[float, str]]
    bars: list[PointsBar]
    """The values of a categorical column that have the highest and the lowest points."""
    not_shown: int


def build_points_charts(db: Database, model_id: str) -> list[ColumnPoints]:
    """Return the charts, numeric columns first. Constant columns and missing-value bins are omitted."""
    bins = db.fetch_rows(
        "from models.bins where model_id = $id and (low is not null or category is not null) "
        "order by low is null, column_name, bin",
        id=model_id,
    )
    columns = (list(rows) for _, rows in groupby(bins, lambda row: row["column_name"]))
    return [_build_column_chart(rows) for rows in columns if len({row["points"] for row in rows}) > 1]


def _build_column_chart(bins: list[Row]) -> ColumnPoints:
    name, reach = bins[0]["column_name"], max(MIN_AXIS_LIMIT, *(abs(row["points"]) for row in bins))
    if bins[0]["category"] is None:
        x_values = [(index + end) / len(bins) for index in range(len(bins)) for end in (0, 1)]
        y_values = [0.5 + row["points"] / reach / 2 for row in bins for _ in (0, 1)]
        tick_indexes = sorted(
            {max(round(len(bins) * fraction), 1) for fraction in (0.1, 0.37, 0.63, 0.9)} - {len(bins)}
        )
        ticks = [
            (index / len(bins), f"{round(bins[index]['low'], 2 if abs(bins[index]['low']) < 100 else 0):,.10g}")
            for index in tick_indexes
        ]
        return ColumnPoints(name, reach, charts.format_polyline(x_values, y_values), ticks, [], 0)
    sorted_bins = sorted(bins, key=lambda row: -row["points"])
    half = MAX_CATEGORIES // 2
    displayed_bins = sorted_bins if len(sorted_bins) <= MAX_CATEGORIES else sorted_bins[:half] + sorted_bins[-half:]
    bars = [
        PointsBar(
            row["category"], row["points"], 0.5 + min(row["points"], 0) / reach / 2, abs(row["points"]) / reach / 2
        )
        for row in displayed_bins
    ]
    return ColumnPoints(name, reach, "", [], bars, len(sorted_bins) - len(displayed_bins))
