"""Forecasts a mailing's cost and reach from its scores, at the recommended size and at others."""

from dataclasses import dataclass

import numpy as np

from scoring.reporting import charts
from scoring.storage import Row

EMAIL_CHART_FRACTIONS = (0.1, 0.2, 0.3, 0.5)
SIZE_FACTORS = (0.25, 0.5, 1, 1.5, 2, 3)


@dataclass(frozen=True)
class CumulativeTotals:
    """A row of reporting/draft_gains: the totals of a mailing that stops at one point in the ranking."""

    is_recommended: bool | None
    letters: int
    expected_hits: float
    expected_revenue: float | None
    expected_net: float | None


@dataclass(frozen=True)
class ReachForecast:
    letters: int
    cost: float
    hits: float
    """The expected number of letters that reach a high earner."""
    at_random: float
    """The expected `hits` of a random mailing of the same size."""
    hit_rate: float
    random_rate: float
    lift: float
    cost_per_hit: float
    random_cost_per_hit: float
    share_mailed: float
    share_reached: float


@dataclass(frozen=True)
class GainsChart:
    curve: str
    cut: charts.Point
    steps: list[tuple[float, float]]
    """Pairs of the fraction of the list mailed and the fraction of its high earners reached."""


def forecast_mailing(totals: list[CumulativeTotals], cost_per_letter: float) -> ReachForecast:
    """Forecast the recommended mailing. `totals` is in rank order, with the recommended letters first."""
    recommended, overall = [row for row in totals if row.is_recommended][-1], totals[-1]
    letters, hits = recommended.letters, recommended.expected_hits
    at_random = letters * overall.expected_hits / overall.letters
    cost = letters * cost_per_letter
    return ReachForecast(
        letters=letters,
        cost=cost,
        hits=hits,
        at_random=at_random,
        hit_rate=hits / letters,
        random_rate=at_random / letters,
        lift=hits / at_random,
        cost_per_hit=cost / hits,
        random_cost_per_hit=cost / at_random,
        share_mailed=letters / overall.letters,
        share_reached=hits / overall.expected_hits,
    )


def forecast_gains(totals: list[CumulativeTotals], mailing: ReachForecast) -> GainsChart:
    mailed = [0, *(row.letters / totals[-1].letters for row in totals)]
    reached = [0, *(row.expected_hits / totals[-1].expected_hits for row in totals)]
    grid = np.linspace(0, 1, 201)
    return GainsChart(
        curve=charts.format_polyline(grid.tolist(), np.interp(grid, mailed, reached).tolist()),
        cut=charts.scale_point(mailing.share_mailed, mailing.share_reached),
        steps=[(fraction, float(np.interp(fraction, mailed, reached))) for fraction in EMAIL_CHART_FRACTIONS],
    )


def forecast_budgets(totals: list[CumulativeTotals], mailing: ReachForecast, cost_per_letter: float) -> list[Row]:
    """Forecast smaller and larger mailings. `added_rate` is the hit rate of the letters added by each size."""
    ranks, hits = [0, *(row.letters for row in totals)], [0, *(row.expected_hits for row in totals)]
    sizes = sorted({min(max(round(mailing.letters * factor), 1), ranks[-1]) for factor in SIZE_FACTORS})
    reached = np.interp(sizes, ranks, hits)
    added_rates = np.diff(reached, prepend=0) / np.diff(sizes, prepend=0)
    return [
        {
            "letters": letters,
            "cost": letters * cost_per_letter,
            "hits": hit_count,
            "hit_rate": hit_count / letters,
            "added_rate": added_rate,
            "is_recommended": letters == mailing.letters,
        }
        for letters, hit_count, added_rate in zip(sizes, reached.tolist(), added_rates.tolist(), strict=True)
    ]
