"""Builds the campaign report: one mailing's returns, lift and profit curve."""

from dataclasses import dataclass
from datetime import date

from scoring.errors import AlmonerError
from scoring.reporting import charts
from scoring.settings import OutreachSettings, Settings
from scoring.storage import Database, Row
from scoring.targets import get_rankings
from scoring.targets.types import Ranking

# With fewer responders in a group, the normal approximation for the mean amount's interval is unreliable.
MIN_RESPONDER_COUNT = 20


@dataclass(frozen=True)
class ProfitCurve:
    actual: str
    forecast: str
    """Empty if no letter has a predicted amount."""
    zero: charts.Point
    best: Row
    best_point: charts.Point
    x_ticks: list[tuple[int, charts.Point]]
    y_ticks: list[tuple[float, charts.Point]]


@dataclass(frozen=True)
class CampaignReport:
    settings: OutreachSettings
    today: date
    returns: Row
    has_gifts: bool
    """True if the list has a gift dated on or after the mail date."""
    lift: Row
    """Empty without a control group."""
    has_few_givers: bool
    deciles: dict[str, list[Row]]
    """Rows of giving.deciles, keyed by basis."""
    rankings: dict[str, Ranking]
    """The display text of each basis."""
    curve: ProfitCurve | None


def find_latest_campaign(db: Database, list_name: str) -> str:
    """Return the name of the list's last exported campaign or, if there is none, of the last one selected."""
    order = t"order by exported_date desc nulls last, campaign_id desc"
    name = db.fetch_value(t"select campaign from outreach.campaigns where list_name = {list_name} {order}")
    if name is None:
        raise AlmonerError(
            f'The list "{list_name}" has no campaign. Create one with `almoner select NAME`, or name another list '
            "with --list."
        )
    return str(name)


def build_campaign_report(db: Database, settings: Settings, today: date, campaign: str) -> CampaignReport:
    def fetch_view(view: str, order: str = "campaign") -> list[Row]:
        return db.fetch_rows(
            t"from giving.{view:identifier} where campaign = $name order by {order:identifier}", name=campaign
        )

    returns = next(iter(fetch_view("returns")), None)
    if not returns or not returns["letters"]:
        raise AlmonerError(f'Every letter of "{campaign}" has been pulled or erased, so there is nothing to report.')
    lift = next(iter(fetch_view("lifts")), {})
    decile_rows = fetch_view("deciles", "decile")
    max_response = max((row["response"] for row in decile_rows), default=0) or 1
    rankings = get_rankings()
    deciles = {
        basis: basis_rows
        for basis in rankings
        if (
            basis_rows := [
                row | {"share": row["response"] / max_response} for row in decile_rows if row["basis"] == basis
            ]
        )
    }
    return CampaignReport(
        settings=settings.outreach,
        today=today,
        returns=returns,
        has_gifts=bool(returns["latest_gift_date"] and returns["latest_gift_date"] >= returns["mailed_date"]),
        lift=lift,
        has_few_givers=bool(lift) and min(lift["mailed_responses"], lift["control_responses"]) < MIN_RESPONDER_COUNT,
        deciles=deciles,
        rankings=rankings,
        curve=_build_profit_curve(fetch_view("profit_curve", "step")) if returns["responses"] else None,
    )


def _build_profit_curve(steps: list[Row]) -> ProfitCurve:
    letter_count = steps[-1]["letters"]
    steps = [{"letters": 0, "net": 0, "forecast_net": 0}, *steps]
    forecast_steps = [step for step in steps if step["forecast_net"] is not None]
    amounts = [step["net"] for step in steps] + [step["forecast_net"] for step in forecast_steps]
    x_ticks = charts.compute_axis_ticks(0, letter_count)
    y_ticks = charts.compute_axis_ticks(min(amounts), max(1, *amounts))

    def locate_point(letters: int, net: float) -> charts.Point:
        return charts.scale_point(letters / letter_count, charts.normalize_to_axis(net, y_ticks))

    def format_line(rows: list[Row], column: str) -> str:
        return charts.format_polyline(
            [row["letters"] / letter_count for row in rows],
            [charts.normalize_to_axis(row[column], y_ticks) for row in rows],
        )

    best = max(steps, key=lambda step: step["net"])
    return ProfitCurve(
        actual=format_line(steps, "net"),
        forecast=format_line(forecast_steps, "forecast_net") if len(forecast_steps) > 1 else "",
        zero=locate_point(0, 0),
        best=best,
        best_point=locate_point(best["letters"], best["net"]),
        x_ticks=[(tick, locate_point(tick, y_ticks[0])) for tick in x_ticks if tick <= letter_count],
        y_ticks=[(tick, locate_point(0, tick)) for tick in y_ticks],
    )
