"""Builds the data report, which describes the population."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from scoring.lists.column import LABEL
from scoring.lists.population import load_population_columns
from scoring.reporting.data_charts import (
    Bar,
    HeatMapCell,
    Histogram,
    build_bars,
    build_heat_map,
    build_histogram,
    format_statistic,
)
from scoring.settings import Settings
from scoring.storage import Database, Row, load_query

# The charts show only the columns with the highest information gain. The insight views have every column.
MAX_CHART_COLUMNS = 48
MAX_HEAT_MAP_COLUMNS = 20
MAX_REDUNDANT_PAIRS = 20
MAX_BARS = 7
MAX_LISTED_VALUES = 60
SKEWNESS_THRESHOLD = 1
DOMINANT_VALUE_FRACTION = 0.9

_STATISTICS = ("mean", "standard_deviation", "minimum", "lower_quartile", "median", "upper_quartile", "maximum")


@dataclass(frozen=True)
class Distribution:
    name: str
    summary: Row
    figures: dict[str, str]
    histogram: Histogram | None
    values: list[Bar]


@dataclass(frozen=True)
class SkewSummary:
    name: str
    shapes: dict[str, dict[str, str]]
    """The moments, by transform."""
    histograms: tuple[Histogram | None, Histogram | None] | None
    """The histograms before and after log1p, if the column is skewed and log1p reduces its skewness."""


@dataclass(frozen=True)
class DataReport:
    today: date
    charity: str
    is_adult_census: bool
    label_meaning: str
    people: int
    high_share: float
    label_bits: float
    column_count: int
    gains: list[Row]
    distributions: list[Distribution]
    skews: list[SkewSummary]
    heat_map: dict[str, list[HeatMapCell]]
    is_heat_map_whole: bool
    redundant: list[Row]
    redundant_count: int
    imports: list[Row]
    quality: list[Row]
    dictionary: list[Row]


def build_data_report(db: Database, settings: Settings, today: date) -> DataReport:
    columns = load_population_columns(db)
    summaries = {row["column_name"]: row for row in db.fetch_rows("from insight.summary")}
    ranking = db.fetch_rows(load_query("reporting/insight_gain_ranking"))

    def select_top_columns(count: int) -> list[str]:
        """Return the `count` columns with the highest information gain, in the population's column order."""
        names = {row["column_name"] for row in ranking[:count]}
        return [column.name for column in columns if column.name in names]

    bins = _group_by_column(db.fetch_rows("from insight.histograms order by bin"))
    shapes = _group_by_column(db.fetch_rows("from insight.distributions order by transform desc"))
    values = _group_by_column(db.fetch_rows(load_query("reporting/insight_top_values"), max_values=MAX_BARS))
    chart_columns, heat_map_columns = (
        select_top_columns(MAX_CHART_COLUMNS),
        [*select_top_columns(MAX_HEAT_MAP_COLUMNS), LABEL],
    )
    associations_query = (
        "from insight.associations where list_contains($names, column_x) and list_contains($names, column_y)"
    )
    redundant = db.fetch_rows(
        "from insight.redundant_pairs order by round(abs(value), 12) desc, keep_column, drop_column"
    )
    row_count = summaries[LABEL]["people"]
    return DataReport(
        today=today,
        charity=settings.outreach.charity,
        is_adult_census=any(column.has_vocabulary for column in columns),
        label_meaning=columns[-1].meaning,
        people=row_count,
        high_share=sum(row["high_earners"] for row in values[LABEL]) / row_count,
        label_bits=db.fetch_value("select bits from insight.entropy where column_name = $label", label=LABEL),
        column_count=len(ranking),
        gains=_add_bar_lengths(ranking[:MAX_CHART_COLUMNS]),
        distributions=[_build_distribution(summaries[name], bins[name], values[name]) for name in chart_columns],
        skews=[_build_skew_summary(name, shapes[name], bins[name]) for name in chart_columns if shapes[name]],
        heat_map=build_heat_map(heat_map_columns, db.fetch_rows(associations_query, names=heat_map_columns)),
        is_heat_map_whole=len(ranking) <= MAX_HEAT_MAP_COLUMNS,
        redundant=redundant[:MAX_REDUNDANT_PAIRS],
        redundant_count=len(redundant),
        imports=db.fetch_rows("from clean.imports where list_name is null order by source_id"),
        quality=_find_quality_issues(db, [summaries[column.name] for column in columns if column.name in summaries]),
        dictionary=[_build_dictionary_entry(row) for row in db.fetch_rows("from insight.dictionary order by position")],
    )


def _group_by_column(rows: list[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["column_name"]].append(row)
    return grouped


def _add_bar_lengths(gains: list[Row]) -> list[Row]:
    max_gain = max(row["multiway"] for row in gains) or 1
    kinds = ("median", "best_binary", "multiway")
    return [row | {"bars": [(kind, row[kind], row[kind] / max_gain) for kind in kinds]} for row in gains]


def _build_transform_histogram(bins: list[Row], transform: str) -> Histogram | None:
    return build_histogram([row for row in bins if row["transform"] == transform])


def _build_distribution(summary: Row, bins: list[Row], values: list[Row]) -> Distribution:
    figures = {name: format_statistic(summary[name]) for name in _STATISTICS}
    bars = build_bars([row["value"] for row in values], values)
    return Distribution(summary["column_name"], summary, figures, _build_transform_histogram(bins, "none"), bars)


def _build_skew_summary(name: str, shapes: list[Row], bins: list[Row]) -> SkewSummary:
    before, after = (abs(row["skewness"] or 0) for row in (shapes[0], shapes[-1]))
    return SkewSummary(
        name,
        {
            row["transform"]: {key: format_statistic(row[key]) for key in ("skewness", "mean", "variance")}
            for row in shapes
        },
        (_build_transform_histogram(bins, "none"), _build_transform_histogram(bins, "log1p"))
        if before > max(SKEWNESS_THRESHOLD, after)
        else None,
    )


def _find_quality_issues(db: Database, summaries: list[Row]) -> list[Row]:
    """Return the summaries of the columns that have missing, unknown or unparsed values, or one dominant value."""
    unparsed_values = _group_by_column(db.fetch_rows(load_query("reporting/insight_unread")))
    findings = []
    for summary in summaries:
        row_count = summary["people"]
        mode_fraction = summary["most_common_people"] / row_count
        issues = {
            "blank_share": summary["not_recorded"] / row_count,
            "unknown_share": summary["unknown"] / row_count,
            "dominant_share": mode_fraction if mode_fraction >= DOMINANT_VALUE_FRACTION else 0,
            "unread": unparsed_values[summary["column_name"]],
        }
        if any(issues.values()):
            findings.append(summary | issues)
    return findings


def _build_dictionary_entry(row: Row) -> Row:
    values = row["allowed_values"] or []
    return row | {"listed": values[:MAX_LISTED_VALUES], "unlisted": len(values[MAX_LISTED_VALUES:])}
