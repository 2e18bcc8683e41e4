"""Builds the outreach report's section for the donors that one model ranks."""

from dataclasses import dataclass
from itertools import zip_longest

from scoring.lists.column import Column
from scoring.lists.staging import get_raw_table_name
from scoring.outreach.eligibility import Eligibility
from scoring.reporting.forecast import (
    CumulativeTotals,
    GainsChart,
    ReachForecast,
    forecast_budgets,
    forecast_gains,
    forecast_mailing,
)
from scoring.reporting.net_forecast import NetForecast, forecast_net
from scoring.reporting.reasons import (
    MIN_CONTRIBUTION,
    ReasonFormatter,
    compute_reasons,
    filter_positive_reasons,
    find_common_themes,
)
from scoring.settings import OutreachSettings
from scoring.storage import Database, Row, load_query
from scoring.training.registry import Model

MAX_LISTED_DONORS = 500
MAX_SAMPLE_SIZE = 1000
MAX_THEMES = 6
MAX_SEGMENT_VALUES = 5
_CITY_COLUMN = Column(name="city", role="contact", words="town")


@dataclass(frozen=True)
class DonorSection:
    """The top recommended donors of one model, and the most common reasons in a sample of all of them."""

    donors: list[Row]
    themes: list[tuple[str, float]]
    sampled: int
    """The size of the sample."""


@dataclass(frozen=True)
class ReachSection(DonorSection):
    """The letters that are recommended by a score threshold."""

    mailing: ReachForecast
    gains: GainsChart
    budgets: list[Row]
    segments: dict[str, list[Row]]


@dataclass(frozen=True)
class NetSection(DonorSection):
    """The letters that are recommended by expected net revenue."""

    forecast: NetForecast
    model: Model
    columns_used: list[str]


def build_reach_section(
    db: Database,
    eligibility: Eligibility,
    model: Model,
    settings: OutreachSettings,
    source_id: int,
    segment_columns: list[Column] | None,
) -> ReachSection | None:
    """Return None if `model` recommends no one. If `segment_columns` is None, the section has no segments."""
    cost_per_letter = settings.cost_per_letter
    totals = _fetch_cumulative_totals(db, eligibility, model, cost_per_letter)
    if not any(row.is_recommended for row in totals):
        return None
    mailing, formatter = forecast_mailing(totals, cost_per_letter), ReasonFormatter(db, model, settings.currency)
    return ReachSection(
        **vars(_build_donor_section(db, eligibility, formatter)),
        mailing=mailing,
        gains=forecast_gains(totals, mailing),
        budgets=forecast_budgets(totals, mailing, cost_per_letter),
        segments={}
        if segment_columns is None
        else _build_segments(db, eligibility, source_id, segment_columns, formatter),
    )


def build_net_section(db: Database, eligibility: Eligibility, model: Model, settings: OutreachSettings) -> NetSection:
    formatter = ReasonFormatter(db, model, settings.currency)
    totals = _fetch_cumulative_totals(db, eligibility, model, settings.cost_per_letter)
    return NetSection(
        **vars(_build_donor_section(db, eligibility, formatter)),
        forecast=forecast_net(totals, settings.cost_per_letter),
        model=model,
        columns_used=[column.title for column in formatter.columns],
    )


def _fetch_cumulative_totals(
    db: Database, eligibility: Eligibility, model: Model, cost_per_letter: float
) -> list[CumulativeTotals]:
    query = load_query("reporting/draft_gains")
    return db.fetch_records(
        CumulativeTotals, query, totals=eligibility.totals, basis=model.basis, cost_per_letter=cost_per_letter
    )


def _build_donor_section(db: Database, eligibility: Eligibility, formatter: ReasonFormatter) -> DonorSection:
    model = formatter.model
    feature_names = [feature.name for feature in model.features if model.is_population_model]
    report_donors = db.materialize(
        "report_donors",
        load_query("reporting/draft_donors"),
        eligibility=eligibility.donors,
        list_name=eligibility.list_name,
        basis=model.basis,
        column_names=["donor_id", "full_name", "city", *feature_names],
        max_listed=MAX_LISTED_DONORS,
        max_sampled=MAX_SAMPLE_SIZE,
    )
    donors = db.fetch_rows(
        t"select donor_id, full_name, city, _ranking.* from {report_donors} order by _ranking.priority desc, donor_id"
    )
    reasons = compute_reasons(db, formatter, eligibility.list_name, report_donors, MIN_CONTRIBUTION)
    sample = [reasons.get(donor["donor_id"], []) for donor in donors if donor["is_sampled"]]
    listed_donors = [
        donor | {"why": [reason.words for reason in filter_positive_reasons(reasons.get(donor["donor_id"], []))]}
        for donor in donors
        if donor["is_listed"]
    ]
    return DonorSection(listed_donors, find_common_themes(sample, MAX_THEMES), len(sample))


def _build_segments(
    db: Database, eligibility: Eligibility, source_id: int, columns: list[Column], formatter: ReasonFormatter
) -> dict[str, list[Row]]:
    """Return the values with the most letters, by column title, for the city and two categories of `columns`."""
    categories = [column for column in columns if column.kind == "category" and not column.is_protected]
    segment_columns = [_CITY_COLUMN, *categories[-2:]]
    headers = db.fetch_column(
        "select distinct header from staged.columns where source_id = $id and column_name in $names",
        id=source_id,
        names=[column.name for column in segment_columns],
    )
    if not headers:
        return {}
    rows = db.fetch_rows(
        load_query("reporting/draft_segments"),
        raw_table=get_raw_table_name(source_id),
        eligibility=eligibility.donors,
        source_id=source_id,
        max_values=MAX_SEGMENT_VALUES,
        **dict(zip_longest(("first", "second", "third"), headers)),
    )
    segments = {
        column.title: [
            row | {"words": formatter.value_labels.get((column.name, row["value"]), row["value"])}
            for row in rows
            if row["column_name"] == column.name
        ]
        for column in segment_columns
    }
    return {title: rows for title, rows in segments.items() if rows}
