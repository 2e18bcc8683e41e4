"""Chart geometry, relative to the plot size, so that a template can draw at any width."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10


@dataclass(frozen=True)
class Point:
    """A position in percent of the plot's width and height, from its top left corner."""

    x: float
    y: float


def scale_point(x: float, y: float) -> Point:
    """Convert coordinates between 0 and 1, with the origin at the bottom left, to a Point."""
    return Point(round(100 * x, 2), round(100 * (1 - y), 2))


def format_polyline(x_values: Sequence[float], y_values: Sequence[float]) -> str:
    """Return the `points` attribute of an SVG polyline in a 100 by 100 view box."""
    return " ".join(f"{point.x:g},{point.y:g}" for point in map(scale_point, x_values, y_values, strict=False))


def compute_axis_ticks(low: float, high: float) -> list[int]:
    """Return at least two evenly spaced round integers that span `low` to `high`.

    >>> compute_axis_ticks(-120, 730)
    [-200, 0, 200, 400, 600, 800]
    """
    min_step = max((high - low) / 5, 1)
    magnitude: int = 10 ** floor(log10(min_step))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= min_step)
    first_index = floor(low / step)
    return [step * index for index in range(first_index, max(ceil(high / step), first_index + 1) + 1)]


def normalize_to_axis(value: float, ticks: Sequence[float]) -> float:
    """Return the position of `value` on an axis, where 0 is the first tick and 1 is the last."""
    return (value - ticks[0]) / (ticks[-1] - ticks[0])
