"""Forecasts a mailing's net revenue from predicted amounts, at the recommended size and at others."""

from dataclasses import dataclass

import numpy as np

from scoring.reporting import charts
from scoring.reporting.forecast import CumulativeTotals

SIZE_FACTORS = (0.25, 0.5, 0.75, 1)


@dataclass(frozen=True)
class ExpectedReturns:
    letters: int
    cost: float
    gifts: float
    revenue: float
    net: float

    @property
    def response_rate(self) -> float:
        return self.gifts / max(self.letters, 1)


@dataclass(frozen=True)
class NetForecast:
    mailing: ExpectedReturns
    everyone: ExpectedReturns
    """A mailing to every eligible household that has a predicted amount."""
    gain: float
    """`mailing.net` minus `everyone.net`, each rounded as it is displayed."""
    share_mailed: float
    sizes: list[ExpectedReturns]
    curve: str
    """The polyline of net revenue against the fraction of households mailed."""
    cut: charts.Point
    ticks: list[tuple[float, float]]
    """Pairs of an amount and its y coordinate."""
    everyone_at: float


def forecast_net(totals: list[CumulativeTotals], cost_per_letter: float) -> NetForecast:
    """`totals` is in rank order, with the recommended letters first."""
    letters, gifts, revenue, net_revenue = (
        np.array([0, *(getattr(row, key) for row in totals)], float)
        for key in ("letters", "expected_hits", "expected_revenue", "expected_net")
    )

    def forecast_returns(size: int) -> ExpectedReturns:
        values = (float(np.interp(size, letters, column)) for column in (gifts, revenue, net_revenue))
        return ExpectedReturns(size, size * cost_per_letter, *values)

    mailing = forecast_returns(max((row.letters for row in totals if row.is_recommended), default=0))
    everyone = forecast_returns(int(letters[-1]))
    sizes = {round(mailing.letters * factor) for factor in SIZE_FACTORS} | {(mailing.letters + everyone.letters) // 2}
    share_mailed = mailing.letters / max(everyone.letters, 1)
    ticks = charts.compute_axis_ticks(min(everyone.net, 0), mailing.net)

    fractions = sorted([*np.linspace(0, 1, 101).tolist(), share_mailed])
    net_amounts = np.interp(np.array(fractions) * everyone.letters, letters, net_revenue)
    return NetForecast(
        mailing=mailing,
        everyone=everyone,
        gain=round(mailing.net) - round(everyone.net),
        share_mailed=share_mailed,
        sizes=[forecast_returns(size) for size in sorted((sizes | {everyone.letters}) - {0})],
        curve=charts.format_polyline(fractions, [charts.normalize_to_axis(net, ticks) for net in net_amounts.tolist()]),
        cut=charts.scale_point(share_mailed, charts.normalize_to_axis(mailing.net, ticks)),
        ticks=[(amount, charts.scale_point(0, charts.normalize_to_axis(amount, ticks)).y) for amount in ticks],
        everyone_at=charts.scale_point(1, charts.normalize_to_axis(everyone.net, ticks)).y,
    )
